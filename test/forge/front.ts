import { once } from 'node:events';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';

/** The owner of the repository, two who may write to it, and one who may only read. */
export const PEOPLE = ['owner', 'dev', 'reviewer', 'guest'];

/** The server that Flightdeck talks to. It notes each request, and lets a test stand between it and the forge. */
export class Front {
  origin = '';
  requests = [];
  /** Gets each request to the API, and a function that passes it on. */
  between = (_request, pass) => pass();
  #server;

  static async listen(handle) {
    const front = new Front();
    const answer = (request) => {
      const { pathname, search } = new URL(request.url);
      front.requests.push({
        line: `${request.method} ${pathname}${search}`,
        token: request.headers.get('authorization'),
      });
      return pathname.startsWith('/api/') ? front.between(request, () => handle(request)) : handle(request);
    };
    front.#server = createServer(getRequestListener(answer, { overrideGlobalObjects: false }));
    await once(front.#server.listen(0, '127.0.0.1'), 'listening');
    front.origin = `http://127.0.0.1:${front.#server.address().port}`;
    return front;
  }

  count = (pattern) => this.requests.filter(({ line }) => pattern.test(line)).length;

  restore() {
    this.between = (_request, pass) => pass();
  }

  /** Resolves when the forge has carried out the next POST. Its sender never gets the answer. */
  swallowNextWrite() {
    return new Promise((done) => {
      this.between = async (request, pass) => {
        if (request.method !== 'POST') return pass();
        this.restore();
        await pass();
        done();
        return new Promise(() => {});
      };
    });
  }

  close() {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}
