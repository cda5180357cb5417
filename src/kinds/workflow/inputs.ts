import type { Run } from '../../core/state/run.ts';
import { expand } from '../../plans/workflow-schema.ts';
import { artifactOf, isDisputed, nodeOf, type WorkflowNode, workflowOf } from './state.ts';

/**
 * The maximum number of characters in each section of a node's prompt. It is split evenly among the section's inputs.
 */
export const BUDGET = { shared: 96_000, injected: 240_000, consumed: 240_000 };
/** A checkpoint sees at most this many characters of each input. */
const CHECKPOINT_CHARS = 4000;

export interface Input {
  /** A node's id or a file's path. */
  name: string;
  kind: 'node' | 'file';
  /** Absent if the input is missing. */
  text?: string;
  cut?: boolean;
  disputed?: boolean;
}

/** The inputs of a node's prompt, by section. */
export type NodeInputs = Record<keyof typeof BUDGET, Input[]>;

export const consumedBy = (run: Run, { spec }: WorkflowNode): WorkflowNode[] =>
  expand(workflowOf(run).plan, spec.consumes).map((id) => nodeOf(run, id));

export const outputOf = (node: WorkflowNode): Input => ({
  name: node.spec.id,
  kind: 'node',
  text: node.task.phase === 'done' ? artifactOf(node)?.text : undefined,
  disputed: isDisputed(node),
});

/** The inputs of a node, each cut to fit its section's budget. */
export function inputsOf(run: Run, node: WorkflowNode): NodeInputs {
  const files = (shared: boolean) =>
    (node.files ?? []).flatMap((file): Input[] =>
      file.shared === shared ? [{ name: file.path, kind: 'file', text: file.text }] : [],
    );
  const fit = (inputs: Input[], budget: number) => {
    const share = Math.floor(budget / inputs.length);
    const room = node.spec.checkpoint ? Math.min(share, CHECKPOINT_CHARS) : share;
    return inputs.map(({ text, ...input }) => ({
      ...input,
      text: text?.slice(0, room).replace(/\p{Cs}$/u, ''),
      cut: text !== undefined && text.length > room,
    }));
  };
  const shared = expand(workflowOf(run).plan, node.stage.sharedConsumes).map((id) => nodeOf(run, id));
  const own = consumedBy(run, node).filter((other) => !shared.includes(other));
  return {
    shared: fit([...files(true), ...shared.map(outputOf)], BUDGET.shared),
    injected: fit(files(false), BUDGET.injected),
    consumed: fit(own.map(outputOf), BUDGET.consumed),
  };
}

export const charsIn = (inputs: Input[]): number => inputs.reduce((sum, { text = '' }) => sum + text.length, 0);

/** The inputs that were cut or are missing. */
export const incompleteInputs = (inputs: NodeInputs): Input[] =>
  Object.values(inputs)
    .flat()
    .filter(({ text, cut }) => cut || text === undefined);

/** The output of an `artifact.concat` node: its inputs in full, each under a heading. */
export function concatenate(run: Run, node: WorkflowNode): string {
  const inputs = node.task.dependsOn.map((id) => outputOf(nodeOf(run, id)));
  return inputs.flatMap(({ name, text }) => (text === undefined ? [] : `===== ${name} =====\n${text}`)).join('\n\n');
}
