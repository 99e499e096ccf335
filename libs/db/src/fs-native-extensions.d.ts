declare module 'fs-native-extensions' {
  /** Takes an exclusive lock on the file, unless someone else has one. */
  export function tryLock(fd: number): boolean;
}
