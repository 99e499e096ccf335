import { defineTexts } from '../../i18n/texts.ts';

export const common = defineTexts({
  advanced: ['Advanced', 'Avançado', '高级'],
  authentication: ['Authentication', 'Autenticação', '身份验证'],
  calls: ['Calls', 'Chamadas', '调用次数'],
  disabled: ['Off', 'Desativado', '已关闭'],
  enableOne: ['Use {name}', 'Usar {name}', '启用 {name}'],
  errorRate: ['Error rate', 'Taxa de erros', '错误率'],
  failing: ['Failing', 'Com falha', '故障'],
  key: ['API key', 'Chave de API', 'API 密钥'],
  keyHint: [
    'Stored encrypted. A new address needs the key again.',
    'Armazenada com criptografia. Um novo endereço exige a chave novamente.',
    '加密存储。更改地址后需要重新输入密钥。',
  ],
  none: ['None', 'Nenhuma', '无'],
  plugin: ['Plugin', 'Plugin', '插件'],
  ready: ['Ready', 'Pronto', '就绪'],
  status: ['Status', 'Status', '状态'],
  type: ['Type', 'Tipo', '类型'],
  url: ['URL', 'URL', 'URL'],
  version: ['Version', 'Versão', '版本'],
});
