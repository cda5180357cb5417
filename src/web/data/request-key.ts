const ENTRY = 'flightdeck unanswered request';
const KEPT_MS = 5 * 60_000;

interface Unanswered {
  checksum: number;
  key: string;
  at: number;
}

/** The request itself is not stored, since it may be large or hold a secret. */
function checksumOf(text: string): number {
  let sum = 0;
  for (let i = 0; i < text.length; i++) sum = (Math.imul(sum, 31) + text.charCodeAt(i)) | 0;
  return sum;
}

const unanswered = (): Unanswered | null => JSON.parse(sessionStorage.getItem(ENTRY) ?? 'null');

/**
 * The `Idempotency-Key` for a request. It is new, unless this repeats the latest request and that has had no answer:
 * it is still under way, the connection broke, or the page was reloaded. The server may have carried that one out.
 */
export function keyFor(request: string): string {
  const [checksum, last] = [checksumOf(request), unanswered()];
  if (last?.checksum === checksum && Date.now() - last.at < KEPT_MS) return last.key;
  // `crypto.randomUUID` is missing on a page that another machine serves over plain HTTP.
  const key = crypto.getRandomValues(new Uint32Array(4)).join('-');
  sessionStorage.setItem(ENTRY, JSON.stringify({ checksum, key, at: Date.now() } satisfies Unanswered));
  return key;
}

export function noteAnswered(key: string | undefined): void {
  if (unanswered()?.key === key) sessionStorage.removeItem(ENTRY);
}
