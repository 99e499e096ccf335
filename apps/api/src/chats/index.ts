export { ChatFiles } from './chat-files.ts';
export { chatRecord, chatSummary } from './chat-views.ts';
export { ChatsModule } from './chats.module.ts';
export { Chats, NoSuchChat, type SavedChat } from './chats.ts';
export { branchTo, type ChatDocument, chatDocument, type SavedMessage } from './history.ts';
