const WINDOW_MS = 60_000;

/** Returns a function that counts a call under a key, and says whether that key is within `calls` a minute. */
export function rateLimiter(calls: number): (key: string, now: number) => boolean {
  const windows = new Map<string, { since: number; calls: number }>();
  return (key, now) => {
    let window = windows.get(key);
    if (!window || now - window.since >= WINDOW_MS) {
      window = { since: now, calls: 0 };
      windows.set(key, window);
    }
    return ++window.calls <= calls;
  };
}
