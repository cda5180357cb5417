export const LONGEST_WAIT_MS = 5 * 60_000;

/** The wait after so many earlier tries. It doubles with each, up to five minutes, unless the first is longer. */
export const backOff = (firstMs: number, tries: number): number =>
  Math.min(firstMs * 2 ** Math.min(tries, 20), Math.max(LONGEST_WAIT_MS, firstMs));

/** When a `Retry-After` header, which holds seconds or a date, allows the next try. Undefined if it holds neither. */
export function retryTime(header: string | null, now: number): number | undefined {
  if (!header) return undefined;
  return /^\d+$/.test(header) ? now + Number(header) * 1000 : Date.parse(header) || undefined;
}
