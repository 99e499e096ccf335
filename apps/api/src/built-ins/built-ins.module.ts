import { Module } from '@nestjs/common';

import { ChatsModule } from '../chats/index.ts';
import { FilesModule } from '../files/index.ts';
import { KnowledgeModule } from '../knowledge/index.ts';
import { MemoriesModule } from '../memories/index.ts';
import { NotesModule } from '../notes/index.ts';
import { BuiltInPolicies } from './built-in-policies.ts';
import { BuiltInsController } from './built-ins.controller.ts';
import { BuiltIns } from './built-ins.ts';

@Module({
  imports: [KnowledgeModule, MemoriesModule, NotesModule, FilesModule, ChatsModule],
  controllers: [BuiltInsController],
  providers: [BuiltIns, BuiltInPolicies],
  exports: [BuiltIns],
})
export class BuiltInsModule {}
