export { attachment, fileRecord } from './file-views.ts';
export { FilesModule } from './files.module.ts';
export { Files, type NewFile, NoSuchFile } from './files.ts';
