import { useCallback, useEffect, useRef, useState } from 'react';
import type { Api } from '../../server/api.ts';
import { call, isPassing, type Params, RETRY_MS, reasonIn } from './api.ts';
import { onReconnect } from './summaries.ts';

/** These start programs, ask a forge or read much from the disk, so they are called again only when their page asks for it. */
const COSTLY: (keyof Api | undefined)[] = ['GET /doctor', 'GET /stats', 'GET /runs/:id/pr', 'POST /clean'];

const changes = new EventTarget();

/** Call it after a request that changes what other parts of the page have loaded, and that is in no run's journal. */
export const reloadAll = () => void changes.dispatchEvent(new Event('change'));

/** Calls `reload` when the user is back in the window, when the server is back, and on `reloadAll`. */
function useReloadOnChange(reload: () => void, isWanted: boolean): void {
  useEffect(() => {
    if (!isWanted) return undefined;
    window.addEventListener('focus', reload);
    changes.addEventListener('change', reload);
    const unsubscribe = onReconnect(reload);
    return () => {
      window.removeEventListener('focus', reload);
      changes.removeEventListener('change', reload);
      unsubscribe();
    };
  }, [reload, isWanted]);
}

/** Loads a route's data again this long after each answer, while the page is in view. Without a delay it does nothing. */
export function usePolling({ reload, answer }: { reload(): void; answer?: object }, delayMs: number | undefined): void {
  useEffect(() => {
    if (delayMs === undefined || !answer) return undefined;
    const timer = setInterval(() => {
      if (document.hidden) return;
      clearInterval(timer);
      reload();
    }, delayMs);
    return () => clearInterval(timer);
  }, [reload, answer, delayMs]);
}

/**
 * Calls a route, and calls it again whenever the arguments or `version` change. If only `version` changed, the old data
 * is kept until the new arrives. Nothing is called while `name` is undefined. A call that the server does not answer,
 * or refuses for want of a sign-in, is tried again until it succeeds, and keeps the old data meanwhile.
 */
export function useApi<Name extends keyof Api>(
  name: Name | undefined,
  params: Params = {},
  input: object = {},
  version?: unknown,
) {
  const request = JSON.stringify([name, params, input]);
  const [reloads, setReloads] = useState(0);
  const [state, setState] = useState<{ request?: string; data?: Api[Name]; error?: string }>({});
  const reload = useCallback(() => setReloads((n) => n + 1), []);
  useReloadOnChange(reload, name !== undefined && !COSTLY.includes(name));
  /** Counts the calls, so that an answer is dropped once something newer has been asked for or shown. */
  const calls = useRef(0);
  const key = JSON.stringify([request, version, reloads]);
  useEffect(() => {
    const [request]: [string] = JSON.parse(key);
    const [name, params, input]: [Name | null, Params, object] = JSON.parse(request);
    const number = ++calls.current;
    const isCurrent = () => number === calls.current;
    function fail(error: string): void {
      setState((old) => ({
        request,
        error,
        data: isPassing(error) && old.request === request ? old.data : undefined,
      }));
    }
    if (name) {
      call(name, params, input).then(
        (data) => isCurrent() && setState({ request, data }),
        (error) => isCurrent() && fail(reasonIn(error)),
      );
    }
  }, [key]);
  useEffect(() => {
    if (!isPassing(state.error) || state.request !== request) return undefined;
    const timer = setTimeout(reload, RETRY_MS);
    return () => clearTimeout(timer);
  }, [state, request, reload]);
  const { data, error } = state.request === request ? state : { data: undefined, error: undefined };
  /** Shows data that another route has returned, without calling this one. */
  function setData(fresh: Api[Name]): void {
    calls.current++;
    setState({ request, data: fresh });
  }
  // `answer` is another object for each answer, also for one that is an error.
  return { data, error, reload, setData, answer: state.request === request ? state : undefined };
}
