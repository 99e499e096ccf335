import { defineTexts } from '../i18n/texts.ts';

export const t = defineTexts({
  accessOf: ['Access for {name}', 'Acesso de {name}', '{name} 的权限'],
  add: ['Add people or groups', 'Adicionar pessoas ou grupos', '添加用户或群组'],
  everyone: ['Everyone', 'Todos', '所有人'],
  everyoneHint: ['Anyone who is signed in', 'Qualquer pessoa autenticada', '所有已登录的用户'],
  group: ['Group', 'Grupo', '群组'],
  private: ['Private', 'Privado', '私有'],
  privateHint: [
    'Only its owner and administrators have access.',
    'Só o proprietário e os administradores têm acesso.',
    '仅所有者和管理员可以访问。',
  ],
  read: ['Can use', 'Pode usar', '可使用'],
  remove: ['Remove {name}', 'Remover {name}', '移除 {name}'],
  share: ['Share', 'Compartilhar', '共享'],
  shareOne: ['Share {name}', 'Compartilhar {name}', '共享 {name}'],
  shared: ['Shared', 'Compartilhado', '已共享'],
  sharing: ['Sharing', 'Compartilhamento', '共享'],
  write: ['Can edit', 'Pode editar', '可编辑'],
});
