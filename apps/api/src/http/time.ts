export { epochSeconds } from '@penstock/protocol';
