import { defineTexts } from '../../i18n/texts.ts';

export const t = defineTexts({
  addFiles: ['Add files', 'Adicionar arquivos', '添加文件'],
  again: ['Read it again', 'Processar de novo', '重新处理'],
  completed: ['Ready', 'Pronto', '已就绪'],
  deleteHint: [
    'Models can no longer search it. Its files stay with their owners.',
    'Os modelos não poderão mais consultá-la. Os arquivos ficam com seus donos.',
    '模型将无法再检索它，文件仍归各自的所有者。',
  ],
  empty: ['No knowledge bases yet', 'Ainda não há bases de conhecimento', '还没有知识库'],
  emptyHint: [
    'Those that you create, or that are shared with you, appear here.',
    'As que você criar, ou que forem compartilhadas com você, aparecem aqui.',
    '你创建的或共享给你的知识库会显示在这里。',
  ],
  failed: ['Failed', 'Falhou', '失败'],
  files: ['Files', 'Arquivos', '文件'],
  hint: [
    'Documents that a model can search and cite.',
    'Documentos que um modelo pode consultar e citar.',
    '供模型检索和引用的文档。',
  ],
  new: ['New knowledge base', 'Nova base de conhecimento', '新建知识库'],
  noFiles: ['No files yet', 'Ainda não há arquivos', '还没有文件'],
  noFilesHint: [
    'Each file is cut into passages, which a model finds by their words.',
    'Cada arquivo é dividido em trechos, que o modelo encontra pelas palavras.',
    '每个文件会被切分为片段，供模型按词语检索。',
  ],
  passages: ['Passages', 'Trechos', '片段'],
  pending: ['Reading', 'Processando', '处理中'],
  question: ['Question', 'Pergunta', '问题'],
  removeHint: [
    'Models no longer find it here. The file stays with its owner.',
    'Os modelos deixam de encontrá-lo aqui. O arquivo fica com seu dono.',
    '模型将无法在此检索到它，文件仍归其所有者。',
  ],
  removeOne: ['Remove {name}?', 'Remover {name}?', '移除 {name}？'],
  sharing: ['Sharing', 'Compartilhamento', '共享'],
  status: ['Status', 'Situação', '状态'],
  trySearch: ['Try a search', 'Experimentar uma busca', '试一下检索'],
  trySearchHint: [
    'Shows the passages that a model would be given.',
    'Mostra os trechos que um modelo receberia.',
    '显示模型会得到的片段。',
  ],
  updated: ['Updated', 'Atualizada', '更新时间'],
});
