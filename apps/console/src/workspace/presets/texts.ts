import { defineTexts } from '../../i18n/texts.ts';

export const t = defineTexts({
  actionIds: ['Actions', 'Ações', '操作'],
  active: ['Active', 'Ativo', '已启用'],
  activeOne: ['{name} is switched on', '{name} está ativado', '启用 {name}'],
  addTo: ['Add to {list}', 'Adicionar a {list}', '添加到{list}'],
  badParams: [
    'The other parameters must be a JSON object.',
    'Os outros parâmetros devem ser um objeto JSON.',
    '其他参数必须是 JSON 对象。',
  ],
  base: ['Base model', 'Modelo base', '基础模型'],
  deleteHint: [
    'Chats can no longer use this preset.',
    'Os chats não poderão mais usar esta predefinição.',
    '对话将无法再使用此预设。',
  ],
  deleteSettingsHint: [
    'Its settings and sharing are deleted. The model itself stays, for administrators.',
    'As configurações e o compartilhamento são excluídos. O modelo continua disponível para administradores.',
    '将删除其设置和共享。模型本身仍可供管理员使用。',
  ],
  filterIds: ['Filters', 'Filtros', '过滤器'],
  hint: [
    'A preset gives a model a prompt, tools, filters and knowledge of its own.',
    'Uma predefinição dá a um modelo prompt, ferramentas, filtros e conhecimento próprios.',
    '预设可为模型配置专属的提示词、工具、过滤器和知识库。',
  ],
  id: ['ID', 'ID', 'ID'],
  importHint: [
    'New ones are private. {known, plural, =0 {} one {One is already here: it is replaced, and keeps its sharing.} other {# are already here: they are replaced, and keep their sharing.}}',
    'As novas são privadas. {known, plural, =0 {} one {Uma já existe: será substituída e manterá o compartilhamento.} other {# já existem: serão substituídas e manterão o compartilhamento.}}',
    '新预设为私有。{known, plural, =0 {} other {其中 # 个已存在，将被替换，共享设置不变。}}',
  ],
  importMany: [
    '{count, plural, one {Import # preset} other {Import # presets}}',
    '{count, plural, one {Importar # predefinição} other {Importar # predefinições}}',
    '导入 {count} 个预设',
  ],
  knowledge: ['Knowledge', 'Conhecimento', '知识库'],
  new: ['New preset', 'Nova predefinição', '新建预设'],
  noPresets: ['No presets yet', 'Ainda não há predefinições', '还没有预设'],
  noProvided: [
    'No connection or pipe offers a model',
    'Nenhuma conexão ou pipe oferece um modelo',
    '没有连接或管道提供模型',
  ],
  notAnExport: [
    '{name} is not an export of presets.',
    '{name} não é uma exportação de predefinições.',
    '{name} 不是预设导出文件。',
  ],
  params: ['Other parameters', 'Outros parâmetros', '其他参数'],
  presets: ['Presets', 'Predefinições', '预设'],
  provided: ['From connections and pipes', 'De conexões e pipes', '来自连接和管道'],
  providedHint: [
    'Only administrators can use these until they are shared.',
    'Só administradores podem usá-los até que sejam compartilhados.',
    '共享之前，只有管理员可以使用这些模型。',
  ],
  removeOne: ['Remove {name}', 'Remover {name}', '移除 {name}'],
  sharing: ['Sharing', 'Compartilhamento', '共享'],
  system: ['System prompt', 'Prompt de sistema', '系统提示词'],
  toolIds: ['Tools', 'Ferramentas', '工具'],
});
