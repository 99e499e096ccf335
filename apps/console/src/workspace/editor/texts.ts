import { defineTexts } from '../../i18n/texts.ts';

export const t = defineTexts({
  answer: ['The answer to act on', 'A resposta sobre a qual agir', '要处理的回答'],
  button: ['Button', 'Botão', '按钮'],
  discard: ['Discard', 'Descartar', '放弃'],
  discardHint: [
    'Your changes to the code are not saved.',
    'Suas alterações no código não foram salvas.',
    '代码的更改尚未保存。',
  ],
  discardTitle: ['Discard your changes?', 'Descartar as alterações?', '放弃更改？'],
  error: ['error', 'erro', '错误'],
  hidden: [
    'Only its authors can read its code',
    'Só os autores podem ler o código',
    '仅作者可以查看代码',
  ],
  id: ['ID', 'ID', 'ID'],
  isOff: ['Switch it on to try it.', 'Ative-o para experimentar.', '启用后才能试用。'],
  loading: ['Loading it in the sandbox…', 'Carregando no sandbox…', '正在沙箱中加载…'],
  message: ['Message', 'Mensagem', '消息'],
  model: ['Model', 'Modelo', '模型'],
  noModels: [
    'There is no model to try it with.',
    'Não há modelo com o qual experimentar.',
    '没有可用于试用的模型。',
  ],
  notGlobal: [
    'It runs only for the models that name it.',
    'Ele só roda nos modelos que o indicam.',
    '仅对选用它的模型运行。',
  ],
  notTriable: [
    'An event function runs when the platform has an event. Its logs show what it did.',
    'Uma função de evento roda quando há um evento na plataforma. Os logs mostram o que ela fez.',
    '事件函数在平台发生事件时运行，可在日志中查看。',
  ],
  queued: [
    'Waiting to build {packages}…',
    'Aguardando para instalar {packages}…',
    '等待构建 {packages}…',
  ],
  returned: ['What it returned', 'O que ela retornou', '返回值'],
  run: ['Run', 'Executar', '运行'],
  running: ['Building {packages}…', 'Instalando {packages}…', '正在构建 {packages}…'],
  stop: ['Stop', 'Parar', '停止'],
  submit: ['Submit for review', 'Enviar para revisão', '提交审核'],
  submitted: ['Submitted for review', 'Enviado para revisão', '已提交审核'],
  template: ['Template', 'Modelo inicial', '模板'],
  trialHint: [
    'Runs your pending version, with no grants, network or stored valves.',
    'Executa sua versão pendente, sem permissões, rede nem válvulas salvas.',
    '运行你待批准的版本，不带授权、网络和已保存的参数。',
  ],
  trialValves: ['Valves for this run', 'Válvulas desta execução', '本次运行的参数'],
  tryHint: [
    'Runs the live version in a turn that is not saved.',
    'Executa a versão ativa em um turno que não é salvo.',
    '在不保存的轮次中运行当前版本。',
  ],
  tryIt: ['Try it', 'Experimentar', '试用'],
  unsaved: ['Unsaved changes', 'Alterações não salvas', '有未保存的更改'],
});
