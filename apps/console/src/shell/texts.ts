import { defineTexts } from '../i18n/texts.ts';

export const t = defineTexts({
  account: ['Account', 'Conta', '账户'],
  admin: ['Administration', 'Administração', '管理'],
  chat: ['Chat', 'Chat', '对话'],
  dark: ['Dark', 'Escuro', '深色'],
  home: ['Go to the start', 'Ir para o início', '返回首页'],
  language: ['Language', 'Idioma', '语言'],
  light: ['Light', 'Claro', '浅色'],
  navigation: ['Navigation', 'Navegação', '导航'],
  notFound: ['There is no such page', 'Esta página não existe', '页面不存在'],
  pending: [
    'Your account is waiting for approval',
    'Sua conta aguarda aprovação',
    '你的账户正在等待批准',
  ],
  pendingHint: [
    'An administrator has to give it a role.',
    'Um administrador precisa atribuir um papel a ela.',
    '需要管理员为其分配角色。',
  ],
  signOut: ['Sign out', 'Sair', '退出登录'],
  skip: ['Skip to the content', 'Pular para o conteúdo', '跳到正文'],
  system: ['System', 'Sistema', '跟随系统'],
  theme: ['Theme', 'Tema', '主题'],
  workspace: ['Workspace', 'Área de trabalho', '工作区'],
});
