import { defineTexts } from './texts.ts';

/** What every feature says. */
export const words = defineTexts({
  actions: ['Actions', 'Ações', '操作'],
  add: ['Add', 'Adicionar', '添加'],
  cancel: ['Cancel', 'Cancelar', '取消'],
  close: ['Close', 'Fechar', '关闭'],
  copied: ['Copied', 'Copiado', '已复制'],
  copy: ['Copy', 'Copiar', '复制'],
  create: ['Create', 'Criar', '创建'],
  delete: ['Delete', 'Excluir', '删除'],
  description: ['Description', 'Descrição', '描述'],
  edit: ['Edit', 'Editar', '编辑'],
  email: ['E-mail address', 'E-mail', '电子邮箱'],
  failed: ['This could not be loaded', 'Não foi possível carregar', '加载失败'],
  loading: ['Loading', 'Carregando', '正在加载'],
  more: ['Show more', 'Mostrar mais', '显示更多'],
  name: ['Name', 'Nome', '名称'],
  never: ['Never', 'Nunca', '从未'],
  noMatch: ['Nothing matches', 'Nenhum resultado', '没有匹配项'],
  notifications: ['Notifications', 'Notificações', '通知'],
  password: ['Password', 'Senha', '密码'],
  remove: ['Remove', 'Remover', '移除'],
  retry: ['Try again', 'Tentar novamente', '重试'],
  save: ['Save', 'Salvar', '保存'],
  saved: ['Saved', 'Salvo', '已保存'],
  search: ['Search', 'Buscar', '搜索'],
  unreachable: [
    'Penstock did not answer. Check your connection.',
    'O Penstock não respondeu. Verifique sua conexão.',
    'Penstock 没有响应，请检查网络连接。',
  ],
});
