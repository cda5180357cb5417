import { stripVTControlCharacters } from 'node:util';
import { runInNewContext } from 'node:vm';
import type { Reply, TurnEnd } from '../../../core/base/outcomes.ts';
import { REPLY_CHARS } from '../../../core/base/outcomes.ts';
import type { Agent } from '../../../core/state/agent.ts';
import type { Run } from '../../../core/state/run.ts';
import { checkArtifact } from '../../../plans/artifact.ts';
import type { WorkflowNode } from '../state.ts';
import { JUDGE, nodeOfAgent } from '../state.ts';

const VALIDATION_MS = 5000;
const MAX_ERRORS = 30;

/** Checks a text against the contract of its node. */
export async function checkAgainstContract({ spec }: WorkflowNode, text: string): Promise<Reply> {
  if (text.length > REPLY_CHARS) {
    return { text: text.slice(0, 2000), errors: [`It is longer than ${REPLY_CHARS} characters.`] };
  }
  if (spec.contract.schema === undefined) return checkArtifact(text, spec.contract);
  const { compileSchema, describeError } = await import('../../../plans/schema.ts');
  const meets = compileSchema(spec.contract.schema);
  return checkArtifact(text, spec.contract, (value) => {
    try {
      // A schema's pattern may backtrack for hours on an unlucky text, and would hold up every run.
      if (runInNewContext('test()', { test: () => meets(value) }, { timeout: VALIDATION_MS })) return [];
    } catch (error) {
      return [`It could not be validated: ${(error as Error).message}`];
    }
    return (meets.errors ?? []).slice(0, MAX_ERRORS).map(describeError);
  });
}

/** The reply of a turn. Only that of a writer is checked against the contract. */
export async function replyOf(run: Run, { id, role }: Agent, said: string, end: TurnEnd): Promise<Reply> {
  const node = nodeOfAgent(run, id);
  const text = said.length > REPLY_CHARS ? said : stripVTControlCharacters(said).trim();
  if (role === JUDGE || node.spec.checkpoint || end.reason !== 'finished') return { text, errors: [] };
  if (end.maxTokens && text) {
    return { text, errors: ["It was cut off at the model's limit of output. Make it shorter."] };
  }
  return checkAgainstContract(node, text);
}
