import type { Frame } from '../../server/frames.ts';

/** Keeps a socket open until the result is called. `query` is asked anew each time, so it can carry a cursor. */
export function connect(
  query: () => Record<string, string>,
  take: (frame: Frame) => void,
  dropped: () => void,
): () => void {
  let socket: WebSocket | undefined;
  let timer = 0;
  let failures = 0;
  let wanted = true;
  function open(): void {
    const current = new WebSocket(`${location.origin.replace(/^http/, 'ws')}/ws?${new URLSearchParams(query())}`);
    socket = current;
    current.onopen = () => wanted || current.close();
    current.onmessage = ({ data }) => {
      failures = 0;
      if (wanted) take(JSON.parse(data));
    };
    current.onclose = () => {
      if (!wanted) return;
      timer = window.setTimeout(open, Math.min(3000, 250 * 2 ** failures++));
      dropped();
    };
  }
  open();
  return () => {
    wanted = false;
    clearTimeout(timer);
    if (socket?.readyState === WebSocket.OPEN) socket.close();
  };
}
