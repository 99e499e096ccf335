/** Stands for `@penstock/logging` in the host's bundle. The worker logs what a host prints. */
export const log = console;
