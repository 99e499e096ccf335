/** Open WebUI gives every time in whole seconds since 1970. */
export function epochSeconds(time: Date | number): number {
  return Math.floor(Number(time) / 1000);
}
