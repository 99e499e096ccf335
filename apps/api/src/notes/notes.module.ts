import { Module } from '@nestjs/common';

import { NotesController } from './notes.controller.ts';
import { Notes } from './notes.ts';

@Module({ controllers: [NotesController], providers: [Notes], exports: [Notes] })
export class NotesModule {}
