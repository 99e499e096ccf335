import { defineTexts } from '../i18n/texts.ts';

export const labels = defineTexts({
  audit: ['Audit', 'Auditoria', '审计'],
  builtIns: ['Built-in tools', 'Ferramentas integradas', '内置工具'],
  connections: ['Connections', 'Conexões', '连接'],
  groups: ['Groups', 'Grupos', '群组'],
  inventory: ['Inventory', 'Inventário', '插件清单'],
  overview: ['Overview', 'Visão geral', '概览'],
  queue: ['Review queue', 'Fila de revisão', '审核队列'],
  toolServers: ['Tool servers', 'Servidores de ferramentas', '工具服务器'],
  users: ['Users', 'Usuários', '用户'],
  workers: ['Workers', 'Workers', '工作进程'],
});
