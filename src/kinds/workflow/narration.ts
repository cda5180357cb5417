import { listed, oneLine } from '../../core/base/text.ts';
import type { Entry } from '../../core/events/event.ts';
import type { Run } from '../../core/state/run.ts';
import { incompleteInputs, inputsOf } from './inputs.ts';
import { artifactOf, isDisputed, nodeOf, type WorkflowNode } from './state.ts';

/** What a finished node produced: its output file, with any objection of its judge, or a checkpoint's decision. */
export function resultOf(node: WorkflowNode): string {
  const { outputPath } = node.spec.contract;
  if (node.ruling) return `decided: ${node.ruling.decision}`;
  const objection = oneLine(artifactOf(node)?.verdict?.feedback ?? '', 200);
  return isDisputed(node) ? `${outputPath} is disputed: ${objection}` : outputPath;
}

/** A line for people about an event of a workflow. Null shows nothing, and undefined leaves it to the usual words. */
export function narrateWorkflow(run: Run, event: Entry): string | null | undefined {
  switch (event.type) {
    case 'run.created':
      return `Run ${run.id} starts the workflow ${oneLine(run.goal, 200)}`;
    case 'task.declared':
      return null;
    case 'agent.ended':
      return event.as === 'completed' ? null : undefined;
    case 'agent.started':
      return event.session.unmatched
        ? `Warning: the provider of ${event.agentId} lists no such model, and uses its default`
        : null;
    case 'node.restarted':
      return `${event.taskId} is written again, with the message that came meanwhile`;
    case 'stage.started':
      return `The stage ${event.stageId} starts`;
    case 'node.packed': {
      const flaws = incompleteInputs(inputsOf(run, nodeOf(run, event.taskId)));
      const named = flaws.map(({ name, cut }) => `${oneLine(name, 200)} is ${cut ? 'cut short' : 'missing'}`);
      return named.length > 0 ? `Warning: of the inputs of ${event.taskId}, ${listed(named)}` : null;
    }
    case 'task.landed':
      return `${event.taskId} is done: ${resultOf(nodeOf(run, event.taskId))}`;
    default:
      return undefined;
  }
}
