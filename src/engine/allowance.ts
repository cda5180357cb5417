const CALLS = 600;
const WINDOW_MS = 60_000;

/** The rate limit: each caller may make 600 calls of each command a minute. */
export function allowance(): (key: string, now: number) => boolean {
  const windows = new Map<string, { since: number; calls: number }>();
  return (key, now) => {
    let window = windows.get(key);
    if (!window || now - window.since >= WINDOW_MS) {
      window = { since: now, calls: 0 };
      windows.set(key, window);
    }
    return ++window.calls <= CALLS;
  };
}
