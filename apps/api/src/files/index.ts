export { FileAllowance } from './file-allowance.ts';
export { attachment, fileRecord } from './file-views.ts';
export { FilesModule } from './files.module.ts';
export { Files, type NewFile, NoSuchFile } from './files.ts';
export { type Attachment, Attachments, fileIdOf, searchablesIn } from './attachments.ts';
export { imageAt, Images, inlineImage, isPicture, showsUploads } from './images.ts';
export { Uploads } from './uploads.ts';
