import { once } from 'node:events';
import { connect } from 'node:net';

/** The white space at the end shows that the whole address has been printed. */
const LOOPBACK_URL =
  /\b(https?):\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d{1,5})(\/[\w./~%?=&#-]*)?[,.;)'"]*\s/gi;

/**
 * The loopback addresses in a program's output. Each is given the name `localhost`: browsers send a host's cookies to
 * all its ports, and the app's own cookie is for 127.0.0.1.
 */
export const loopbackUrlsIn = (output: string): string[] =>
  Array.from(output.matchAll(LOOPBACK_URL), ([, scheme = '', port, path = '/']) => {
    return `${scheme.toLowerCase()}://localhost:${port}${path.replace(/\.+$/, '')}`;
  }).filter((url) => URL.canParse(url));

async function accepts(host: string, port: number): Promise<boolean> {
  const socket = connect(port, host);
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

export const isListening = async (port: number): Promise<boolean> =>
  (await accepts('127.0.0.1', port)) || accepts('::1', port);
