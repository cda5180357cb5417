import { expect, test } from 'vitest';
import { PRESETS } from '../config/presets.ts';
import { endingOf } from './acp/ending.ts';
import { faultInText, faultOf } from './faults.ts';

const OPENCODE = { service: 'session', errorName: 'APIError' };

test.for([
  ['claude', -32603, 'Internal error: API Error: Request rejected (429)', { errorKind: 'rate_limit' }, 'unavailable'],
  ['claude', -32603, 'Internal error: API Error: 500 Oops.', { errorKind: 'server_error' }, 'unavailable'],
  ['claude', -32603, 'Internal error: API Error: 400 Bad thing', { errorKind: 'unknown' }, 'error'],
  ['codex', -32000, 'Authentication required', undefined, 'signed_out'],
  ['gemini', -32000, 'Gemini API key is missing or not configured.', undefined, 'signed_out'],
  ['gemini', 429, 'Slow down', undefined, 'unavailable'],
  ['gemini', 503, 'Oops', undefined, 'unavailable'],
  ['gemini', 401, 'Nope', undefined, 'signed_out'],
  ['opencode', -32603, 'Internal error: Slow down', OPENCODE, 'unavailable'],
  ['opencode', -32603, 'Internal error: invalid x-api-key', OPENCODE, 'signed_out'],
  ['opencode', -32603, 'Internal error: Slow down', { service: 'session' }, 'error'],
  ['cursor', -32000, 'Prompt is too long', undefined, 'context_full'],
  ['cursor', -32000, 'Something broke', undefined, 'error'],
  ['claude', -32603, 'Internal error', { errorKind: 'account_on_hold' }, 'account'],
  ['claude', -32603, 'Internal error', { errorKind: 'overloaded' }, 'unavailable'],
  ['claude', -32603, 'Internal error', { errorKind: 'authentication_failed' }, 'signed_out'],
  ['claude', -32603, 'Internal error', { errorKind: 'constructor' }, 'error'],
  ['claude', -32603, 'No model is called quota', { errorKind: 'model_not_found' }, 'error'],
  ['claude', -32603, 'Your org is out of usage · add funds to continue', { errorKind: 'rate_limit' }, 'account'],
  ['codex', -32603, 'Internal error', { codexErrorInfo: 'usageLimitExceeded' }, 'unavailable'],
  ['gemini', 429, 'You exceeded your current quota, please check your plan and billing details', null, 'unavailable'],
  ['opencode', -32603, 'Internal error', { errorName: 'ContextOverflowError' }, 'context_full'],
  ['cursor', -32000, 'Rate limit exceeded', undefined, 'unavailable'],
])('%s: error %i "%s"', ([id, code, message, data, reason]) => {
  const fault = faultOf(Object.assign(new Error(message), { code, data }), PRESETS[id]);
  expect(fault).toEqual({ reason, detail: expect.stringContaining(message) });
});

test.for([
  ['HTTP/1.1 502', 'unavailable'],
  ['connect ECONNREFUSED', 'unavailable'],
  ['socket hang up', 'unavailable'],
  ['connect EHOSTUNREACH', 'unavailable'],
  ['API Error: Request timed out.', 'unavailable'],
  ['Rate limit reached. Add a payment method on the billing page to raise it.', 'unavailable'],
  ['Please run /login', 'signed_out'],
  ['SyntaxError at line 500', 'error'],
  ['Read 401 files', 'error'],
])('the text "%s" is `%s`', ([text, reason]) => {
  expect(faultInText(text).reason).toBe(reason);
});

test.for([
  [
    'codex',
    { failureReported: true, lastChunk: 'exceeded retry limit, last status: 429 Too Many Requests' },
    'unavailable',
  ],
  ['codex', { failureReported: true, lastChunk: 'We’re currently experiencing high demand' }, 'unavailable'],
  ['codex', { failureReported: true, lastChunk: '' }, 'error'],
  ['codex', { lastChunk: 'Error: 429 is now handled.' }, 'finished'],
  ['copilot', { lastChunk: 'Error: Failed to get response from the AI model. Last error: 500 Oops' }, 'unavailable'],
  ['copilot', { lastChunk: 'I fixed the rate limit. Error: 429 is gone.' }, 'finished'],
  ['cursor', { lastChunk: '\n\nError: RetriableError: PING timed out' }, 'unavailable'],
  ['cursor', { lastChunk: '\n\nError: NonRetriableError: Bad request' }, 'error'],
  ['cursor', { lastChunk: '\n\nUpgrade your plan to continue' }, 'account'],
  ['cursor', { lastChunk: '\n\nPlease sign in to continue' }, 'signed_out'],
  ['cursor', { lastChunk: 'Error: is now printed in red.' }, 'finished'],
  ['copilot', { cancelled: true, lastChunk: 'Error: aborted' }, 'cancelled'],
])('%s ends its turn having shown %j', ([id, seen, reason]) => {
  expect(endingOf({ stopReason: 'end_turn' }, seen, PRESETS[id]).reason).toBe(reason);
});

test('a refusal is an error, and a `cancelled` that we did not ask for is only the end of a turn', () => {
  const reasons = ['refusal', 'cancelled'].map((stopReason) => endingOf({ stopReason }, {}, PRESETS.codex).reason);
  expect(reasons).toEqual(['error', 'finished']);
});

test.for([
  ['gemini', 'max_tokens', 'context_full'],
  ['claude', 'max_tokens', 'finished'],
  ['gemini', 'max_turn_requests', 'error'],
])('%s stops with %s', ([id, stopReason, reason]) => {
  expect(endingOf({ stopReason }, { lastChunk: '' }, PRESETS[id]).reason).toBe(reason);
});
