import { defineTexts } from '../../i18n/texts.ts';

export const t = defineTexts({
  about: [
    'Who may use Penstock’s own tools, and within what limits.',
    'Quem pode usar as ferramentas do próprio Penstock, e com quais limites.',
    '谁可以使用 Penstock 自带的工具，以及相应的限制。',
  ],
  embedding: ['Search by meaning', 'Busca por significado', '语义检索'],
  embeddingAbout: [
    'With an embedding model, knowledge is searched by meaning as well as by words.',
    'Com um modelo de embeddings, a busca no conhecimento considera o significado, além das palavras.',
    '设置嵌入模型后，知识库将同时按语义和词语检索。',
  ],
  model: ['Embedding model', 'Modelo de embeddings', '嵌入模型'],
  modelHint: [
    'One that a connection lists, or blank for none. A change sends it every file in every knowledge base.',
    'Um modelo listado por uma conexão, ou em branco para nenhum. Ao trocá-lo, ele recebe todos os arquivos de todas as bases.',
    '填写某个连接提供的模型，留空则不使用。更改后，所有知识库中的文件都会发送给该模型。',
  ],
});
