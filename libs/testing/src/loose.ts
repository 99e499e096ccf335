/** Tests reach into responses freely, and their assertions check the shape. */
// oxlint-disable-next-line typescript/no-explicit-any
export type Loose = any;
