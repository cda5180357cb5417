const PREFIX = 'flightdeck unanswered request ';
const KEPT_MS = 5 * 60_000;

interface Unanswered {
  key: string;
  at: number;
}

/** The keys of this page's requests that are under way. */
const underWay = new Map<string, string>();

/** The request itself is not stored, since it may be large or hold a secret. */
function checksumOf(text: string): number {
  let sum = 0;
  for (let i = 0; i < text.length; i++) sum = (Math.imul(sum, 31) + text.charCodeAt(i)) | 0;
  return sum;
}

function storedKey(entry: string): string | undefined {
  const stored: Unanswered | null = JSON.parse(sessionStorage.getItem(entry) ?? 'null');
  return stored && Date.now() - stored.at < KEPT_MS ? stored.key : undefined;
}

// `crypto.randomUUID` is missing on a page that another machine serves over plain HTTP.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

/**
 * Sends a request with an `Idempotency-Key`, which is new unless the same request is still under way. With `isKept`, it is
 * also used again if the same request got no answer, because the connection broke or the page was reloaded. The server may
 * have carried that one out. `send` rejects if no answer comes.
 */
export async function withRequestKey<T>(request: string, isKept: boolean, send: (key: string) => Promise<T>) {
  const entry = PREFIX + checksumOf(request);
  const key = underWay.get(entry) ?? storedKey(entry) ?? newKey();
  underWay.set(entry, key);
  if (isKept) sessionStorage.setItem(entry, JSON.stringify({ key, at: Date.now() } satisfies Unanswered));
  try {
    const answer = await send(key);
    sessionStorage.removeItem(entry);
    return answer;
  } finally {
    underWay.delete(entry);
  }
}
