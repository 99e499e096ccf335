import { defineTexts } from '../i18n/texts.ts';

export const t = defineTexts({
  createAdmin: ['Create the administrator', 'Criar o administrador', '创建管理员'],
  needsLink: [
    'There is no administrator yet. Open the set-up link that the server printed in its log.',
    'Ainda não há administrador. Abra o link de configuração que o servidor imprimiu no log.',
    '尚未创建管理员。请打开服务器日志中的初始化链接。',
  ],
  setUp: ['Set up Penstock', 'Configurar o Penstock', '初始化 Penstock'],
  signIn: ['Sign in', 'Entrar', '登录'],
  signOn: ['Continue with single sign-on', 'Continuar com login único', '使用单点登录'],
  wrong: [
    'The e-mail address or the password is wrong.',
    'O e-mail ou a senha estão incorretos.',
    '邮箱或密码不正确。',
  ],
});
