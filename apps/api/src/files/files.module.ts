import { Module } from '@nestjs/common';

import { Attachments } from './attachments.ts';
import { FilesController } from './files.controller.ts';
import { Files } from './files.ts';
import { Images } from './images.ts';
import { Uploads } from './uploads.ts';

@Module({
  controllers: [FilesController],
  providers: [Images, Files, Uploads, Attachments],
  exports: [Files, Uploads, Attachments],
})
export class FilesModule {}
