import { create } from 'zustand';
import type { Attachment } from '../../core/base/attachments.ts';
import { messageOf, NotFound } from '../../core/base/errors.ts';
import { describeProblems, InvalidValues, type Problem } from '../../core/base/problems.ts';
import { lines } from '../../core/base/text.ts';
import { AdapterMissing, type AdapterOffer } from '../../protocol/adapter.ts';
import type { Api } from '../../server/api.ts';
import { withRequestKey } from './request-key.ts';
import { dismissWhere, toast } from './toasts.ts';

export type Params = Record<string, string>;

const NO_ANSWER = 'The server does not answer.';
const SIGNED_OUT = 'You are signed out. Sign in again.';
export const RETRY_MS = 3000;

/**
 * The routes for which a repeat would start or say something again, so it is sent with the key of the first request. The
 * others act on the present state, and the answer to an earlier request would be untrue of that.
 */
const ACT_EACH_TIME: (keyof Api)[] = ['POST /runs', 'POST /demo', 'POST /runs/:id/commands/:name'];

/**
 * The commands that add something each time, whose key therefore outlives a reload. For any other, such as `stop_run`, a kept
 * key would have the server ignore it when the user next means it.
 */
const ADDING_COMMANDS = [
  'agent_message',
  'interrupt',
  'broadcast',
  'group_message',
  'request_changes',
  'add_task',
  'reopen_task',
];

/** True from the moment that the server refuses a request for want of a sign-in, until it takes one again. */
export const useIsSignedOut = create(() => false);

/** These errors say nothing about the request, which succeeds once the server is back and the user is signed in. */
export const isPassing = (error?: string) => error === NO_ANSWER || error === SIGNED_OUT;

/** The server may have carried out a request that failed like this. */
export const gotNoAnswer = (error: unknown): boolean => messageOf(error) === NO_ANSWER;

function noAnswer(): never {
  throw new Error(NO_ANSWER);
}

/** A reverse proxy answers in its own words, and not in JSON, when the server behind it is down. */
const bodyOf = (response: Response) => response.json().catch(noAnswer);

interface Refusal {
  code?: string;
  message?: string;
  problems?: Problem[];
  adapterOffer?: AdapterOffer;
}

function refusalIn({ error }: { error?: Refusal }): Error {
  if (!error?.message) return noAnswer();
  if (error.code === 'unauthorized') return new Error(SIGNED_OUT);
  if (error.code === 'not_found') return new NotFound(error.message);
  if (error.adapterOffer) return new AdapterMissing(error.adapterOffer);
  return error.problems ? new InvalidValues(error.message, error.problems) : new Error(error.message);
}

/** Why a change was last refused, by its path. Once such a change succeeds, a toast with that reason is outdated. */
const latestRefusals = new Map<string, string>();

/** Calls a route of the API. `params` fill in its path. `input` is the body of a POST, or else the query. */
export async function call<Name extends keyof Api>(
  name: Name,
  params: Params = {},
  input: object = {},
): Promise<Api[Name]> {
  const [method, pattern = ''] = name.split(' ');
  const path = pattern.replace(/:(\w+)/g, (_, key: string) => encodeURIComponent(params[key] ?? ''));
  const query = new URLSearchParams(Object.entries(input).filter(([, value]) => value !== undefined));
  async function send(key?: string) {
    const headers: Record<string, string> = key ? { 'idempotency-key': `"${key}"` } : {};
    const response = await (method === 'POST'
      ? fetch(`/api${path}`, {
          method,
          body: JSON.stringify(input),
          headers: { ...headers, 'content-type': 'application/json' },
        })
      : fetch(`/api${path}?${query}`, { method, headers })
    ).catch(noAnswer);
    return { response, answer: await bodyOf(response) };
  }
  const isKeyKept = params.name === undefined || ADDING_COMMANDS.includes(params.name);
  const { response, answer } = await (ACT_EACH_TIME.includes(name)
    ? withRequestKey(JSON.stringify([path, input]), isKeyKept, send)
    : send());
  useIsSignedOut.setState(response.status === 401, true);
  if (!response.ok) {
    const refusal = refusalIn(answer);
    if (method !== 'GET') latestRefusals.set(path, refusal.message);
    throw refusal;
  }
  dismissWhere((text) => isPassing(text) || (method !== 'GET' && text === latestRefusals.get(path)));
  return answer;
}

export async function upload(name: string, body: ArrayBuffer): Promise<Attachment> {
  const response = await fetch(`/api/attachments?${new URLSearchParams({ name })}`, { method: 'POST', body }).catch(
    noAnswer,
  );
  // A reverse proxy may have a lower limit than the server's.
  if (response.status === 413) throw new Error(`${name} is too large for the server, or for a proxy in front of it.`);
  const answer = await bodyOf(response);
  if (!response.ok) throw refusalIn(answer);
  return answer;
}

/** If the promise rejects, shows the error as a toast and resolves to undefined. */
export const withErrorToast = <T>(work: Promise<T>): Promise<T | undefined> =>
  work.catch((error) => void toast(messageOf(error), 'bad'));

/** Sends a crew command, and rejects if that is refused. It is for forms, which show the refusal themselves. */
export const callCommand = (id: string, name: string, args: object = {}) =>
  call('POST /runs/:id/commands/:name', { id, name }, args);

export const postCommand = (id: string, name: string, args?: object) => withErrorToast(callCommand(id, name, args));

/** An error's message without the names of the request's fields, for a user who has not seen those. */
export const reasonIn = (error: unknown): string =>
  error instanceof InvalidValues && error.message === describeProblems(error.problems)
    ? lines(...error.problems.map(({ message }) => message))
    : messageOf(error);

/**
 * Exchanges a token for the session cookie. Without a token, it only checks whether the cookie is valid. Resolves to
 * false if the token is wrong, and rejects if the server is down or refuses for another reason.
 */
export async function signIn(token: string | null): Promise<boolean> {
  const response = await fetch('/api/session', {
    method: 'POST',
    headers: token ? { authorization: `Bearer ${token}` } : {},
  }).catch(noAnswer);
  if (response.ok) useIsSignedOut.setState(false, true);
  if (response.ok || response.status === 401) return response.ok;
  throw refusalIn(await bodyOf(response));
}

/** As `signIn`, but tries again for as long as the server does not answer. `onNoAnswer` is called each time. */
export async function signInWhenUp(token: string | null, onNoAnswer: () => void): Promise<boolean> {
  while (true) {
    try {
      return await signIn(token);
    } catch (error) {
      if (!gotNoAnswer(error)) throw error;
    }
    onNoAnswer();
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
