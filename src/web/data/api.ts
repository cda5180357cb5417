import { useCallback, useEffect, useState } from 'react';
import { messageOf } from '../../core/base/errors.ts';
import type { Api } from '../../server/api.ts';
import { toast } from './toasts.ts';

type Params = Record<string, string>;

/** `params` fill the path; `input` is the body of a POST, and otherwise the query. */
export async function call<Name extends keyof Api>(
  name: Name,
  params: Params = {},
  input: object = {},
): Promise<Api[Name]> {
  const [method, pattern = ''] = name.split(' ');
  const path = pattern.replace(/:(\w+)/g, (_, key: string) => encodeURIComponent(params[key] ?? ''));
  const query = new URLSearchParams(Object.entries(input).filter(([, value]) => value !== undefined));
  const response = await (method === 'POST'
    ? fetch(`/api${path}`, { method, body: JSON.stringify(input), headers: { 'content-type': 'application/json' } })
    : fetch(`/api${path}?${query}`, { method })
  ).catch(() => {
    throw new Error('The server does not answer.');
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error.message);
  return answer;
}

/** Shows a failure to the user, and then gives nothing. */
export const attempt = <T>(work: Promise<T>): Promise<T | undefined> =>
  work.catch((error) => void toast(messageOf(error), 'bad'));

export const command = (id: string, name: string, args: object = {}) =>
  attempt(call('POST /runs/:id/commands/:name', { id, name }, args));

/** Loads again when its arguments or `version` change. While only `version` has, the earlier data stays. */
export function useLoad<Name extends keyof Api>(
  name: Name | undefined,
  params: Params = {},
  input: object = {},
  version?: unknown,
) {
  const request = JSON.stringify([name, params, input]);
  const [round, setRound] = useState(0);
  const [state, setState] = useState<{ request?: string; data?: Api[Name]; error?: string }>({});
  const key = JSON.stringify([request, version, round]);
  useEffect(() => {
    const [request]: [string] = JSON.parse(key);
    const [name, params, input]: [Name | null, Params, object] = JSON.parse(request);
    let wanted = true;
    if (name) {
      call(name, params, input).then(
        (data) => wanted && setState({ request, data }),
        (error) => wanted && setState({ request, error: messageOf(error) }),
      );
    }
    return () => {
      wanted = false;
    };
  }, [key]);
  const { data, error } = state.request === request ? state : { data: undefined, error: undefined };
  return { data, error, reload: useCallback(() => setRound((n) => n + 1), []) };
}

/** Trades a token for the cookie. Without one, says whether the cookie is good. */
export async function signIn(token: string | null): Promise<boolean> {
  const response = await fetch('/api/session', {
    method: 'POST',
    headers: token ? { authorization: `Bearer ${token}` } : {},
  });
  return response.ok;
}
