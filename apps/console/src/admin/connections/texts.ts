import { defineTexts } from '../../i18n/texts.ts';

export const t = defineTexts({
  about: [
    'Where models come from. A new model is for administrators only, until it is shared in the workspace.',
    'De onde vêm os modelos. Um novo modelo fica restrito a administradores até ser compartilhado na área de trabalho.',
    '模型的来源。新模型在工作区中共享之前，仅管理员可用。',
  ],
  add: ['Add connection', 'Adicionar conexão', '添加连接'],
  allOff: [
    'All connections are switched off.',
    'Todas as conexões estão desativadas.',
    '所有连接均已关闭。',
  ],
  allOn: ['Switch them on', 'Ativar todas', '全部开启'],
  apiVersion: ['API version', 'Versão da API', 'API 版本'],
  compatible: ['OpenAI or compatible', 'OpenAI ou compatível', 'OpenAI 或兼容接口'],
  deleteHint: [
    'Its key is forgotten, and its models are no longer offered.',
    'A chave será apagada, e os modelos deixarão de ser oferecidos.',
    '其密钥将被清除，其模型将不再提供。',
  ],
  deployments: ['Deployments', 'Implantações', '部署'],
  deploymentsHint: [
    'Their names, separated by commas.',
    'Os nomes, separados por vírgulas.',
    '部署名称，用逗号分隔。',
  ],
  edit: ['Edit connection', 'Editar conexão', '编辑连接'],
  empty: ['No connections yet', 'Nenhuma conexão ainda', '还没有连接'],
  emptyHint: [
    'Connect OpenAI, Anthropic, Azure, Gemini, Ollama or any compatible server to start chatting.',
    'Conecte OpenAI, Anthropic, Azure, Gemini, Ollama ou qualquer servidor compatível para começar a conversar.',
    '连接 OpenAI、Anthropic、Azure、Gemini、Ollama 或任何兼容的服务器，即可开始对话。',
  ],
  models: ['Models', 'Modelos', '模型'],
  modelsHint: [
    'Separated by commas. Leave it empty to offer all that the provider lists.',
    'Separados por vírgulas. Deixe em branco para oferecer todos os do provedor.',
    '用逗号分隔。留空则提供该提供商列出的所有模型。',
  ],
  noPipelines: [
    'This server has no pipelines',
    'Este servidor não tem pipelines',
    '此服务器没有管道',
  ],
  prefix: ['Prefix', 'Prefixo', '前缀'],
  prefixHint: [
    'Offers its models as prefix.model. Connections with the same model ids stand in for each other.',
    'Oferece os modelos como prefixo.modelo. Conexões com os mesmos ids de modelo substituem umas às outras.',
    '以“前缀.模型”的形式提供模型。模型 ID 相同的连接互为备用。',
  ],
  provider: ['Provider', 'Provedor', '提供商'],
  unchecked: ['Not checked', 'Não verificado', '未检查'],
});
