import type { Frame } from '../../server/frames.ts';

/**
 * Opens a socket and reopens it whenever it closes, until the returned function is called. `query` is called for each
 * connection, so it can say where to resume.
 */
export function connect(
  query: () => Record<string, string>,
  onFrame: (frame: Frame) => void,
  onDisconnect: () => void,
): () => void {
  let socket: WebSocket | undefined;
  let timer = 0;
  let failures = 0;
  let active = true;
  function open(): void {
    const current = new WebSocket(`${location.origin.replace(/^http/, 'ws')}/ws?${new URLSearchParams(query())}`);
    socket = current;
    // A socket is never closed while it connects, since browsers log that as an error. It is closed once it opens.
    current.onopen = () => active || current.close();
    current.onmessage = ({ data }) => {
      failures = 0;
      if (active) onFrame(JSON.parse(data));
    };
    current.onclose = () => {
      if (!active) return;
      timer = window.setTimeout(open, Math.min(3000, 250 * 2 ** failures++));
      onDisconnect();
    };
  }
  open();
  return () => {
    active = false;
    clearTimeout(timer);
    if (socket?.readyState === WebSocket.OPEN) socket.close();
  };
}
