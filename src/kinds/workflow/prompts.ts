import { USER } from '../../core/base/roles.ts';
import { clip, lines, paragraphs, quote } from '../../core/base/text.ts';
import { messageAttachments, requestAttachments } from '../../core/prompts/attachments.ts';
import { type Background, quoteChosenKnowledge } from '../../core/prompts/background.ts';
import { explainFeedback } from '../../core/prompts/feedback.ts';
import { SANDBOX_NOTE } from '../../core/prompts/turn.ts';
import type { Agent, FollowUp, Turn } from '../../core/state/agent.ts';
import { feedbackOf } from '../../core/state/attempt.ts';
import type { Run } from '../../core/state/run.ts';
import { BUDGET, type Input, inputsOf } from './inputs.ts';
import { agentIdOf, artifactOf, currentDrafts, JUDGE, nodeOf, type WorkflowNode, WRITER } from './state.ts';

function inputText({ name, kind, text, cut, disputed }: Input): string {
  const source = `${kind === 'node' ? 'the node' : 'the file'} ${name}`;
  if (text === undefined) return `Missing: ${source}. Don't make up what it would have held.`;
  return lines(
    quote(source, text),
    cut && `Only the first ${text.length} characters of ${name} fit; the rest was cut.`,
    disputed && `The judge of ${name} did not accept it, so read it with care.`,
  );
}

const section = (title: string, inputs: Input[]) =>
  inputs.length > 0 && paragraphs(`# ${title}`, ...inputs.map(inputText));

function contractSection({ spec: { contract } }: WorkflowNode): string {
  return paragraphs(
    '# Contract',
    `Your reply is stored as ${contract.outputPath}. Give the whole content and nothing else. Don't write the file yourself.`,
    contract.schema !== undefined && `It must be JSON that meets this JSON Schema:\n${JSON.stringify(contract.schema)}`,
    contract.judge && `It will be judged by this rubric:\n${quote('the plan', contract.judge.rubric)}`,
  );
}

function userMessagesSection(run: Run, { userWords }: WorkflowNode): string | false {
  const texts = userWords.flatMap((words) => {
    if ('text' in words) return quote(USER, words.text);
    const post = run.posts.get(words.postId);
    return post && !post.withdrawn ? lines(quote(USER, post.text), messageAttachments(run, post)) : [];
  });
  return texts.length > 0 && paragraphs('# Messages from the user', ...texts);
}

/** The user's words may be about what the node wrote before it was started again, which a new session has not seen. */
function revisionRequest(node: WorkflowNode): string | false {
  const earlier = node.userWords.length > 0 && artifactOf(node);
  if (!earlier) return false;
  return paragraphs(
    '# Your earlier result',
    quote('your earlier result', clip(earlier.text, BUDGET.consumed)),
    "Reply with the whole of it again, changed as the user's messages ask.",
  );
}

function repairRequest(node: WorkflowNode): string | false {
  const feedback = feedbackOf(node.task);
  const last = currentDrafts(node).at(-1);
  if (!feedback || !last) return false;
  return paragraphs(
    '# Repair',
    `This reply was sent back:\n${quote('your last reply', clip(last.text, BUDGET.consumed))}`,
    explainFeedback(feedback),
    'Reply with the whole of it again, mended.',
  );
}

const decisionRequest = ({ spec: { checkpoint } }: WorkflowNode) =>
  paragraphs(
    '# Decision',
    'You are a checkpoint: decide whether the workflow goes on.',
    checkpoint?.rubric && quote('the plan', checkpoint.rubric),
    'Reply with the line `DECISION: continue`, `DECISION: end` or `DECISION: expand` (go on, but more work than is ' +
      'planned seems needed), and then your reason.',
  );

const verdictRequest = (node: WorkflowNode) =>
  paragraphs(
    `# The artifact\n\n${quote(agentIdOf(node, WRITER), node.drafts.at(-1)?.text ?? '')}`,
    `# Rubric\n\n${quote('the plan', node.spec.contract.judge?.rubric ?? '')}`,
    'Judge the artifact by the rubric. Reply with the line `VERDICT: ACCEPT`, or with `VERDICT: RETURN - ` and all that must change.',
  );

function followUpPrompt({ kind, why }: FollowUp): string {
  if (kind === 'remind') return `Your last reply could not be used: ${why}.`;
  if (kind === 'denied') {
    return `A request of yours was denied:\n${quote('the permission policy', why)}\nDon't ask for it again, and give your whole reply without it.`;
  }
  return `Your last turn was cut short (${clip(why, 600)}), and none of it was kept. Give your whole reply.`;
}

function closingRequest(node: WorkflowNode, { role }: Agent): string | false {
  if (role === JUDGE) return verdictRequest(node);
  return node.spec.checkpoint ? decisionRequest(node) : repairRequest(node) || revisionRequest(node);
}

/**
 * The text of a prompt for a node. Each prompt is complete by itself, since an agent may remember nothing of earlier
 * ones.
 */
export function renderNodeTurn(
  run: Run,
  agent: Agent,
  turn: Turn,
  { instructions, knowledge = [] }: Background,
): string {
  const node = nodeOf(run, turn.taskId ?? '');
  const { shared, injected, consumed } = inputsOf(run, node);
  const judges = agent.role === JUDGE;
  const writes = !judges && !node.spec.checkpoint;
  return paragraphs(
    turn.describesRole && !agent.session?.systemPrompt && instructions,
    turn.describesRole && run.sandbox.active && SANDBOX_NOTE,
    `Run ${run.id}, stage ${node.stage.id}, node ${node.spec.id}.`,
    section('Shared by the stage', shared),
    knowledge.length > 0 && `# What the project remembers\n\n${quoteChosenKnowledge(knowledge)}`,
    writes && contractSection(node),
    section('Files', injected),
    requestAttachments(run),
    section('Results of earlier nodes', consumed),
    `# ${judges ? 'The task that was set' : 'Task'}\n\n${node.task.description}`,
    userMessagesSection(run, node),
    closingRequest(node, agent),
    ...turn.messages.flatMap(({ from, text }) => (from === 'engine' ? text : [])),
    turn.followUp && followUpPrompt(turn.followUp),
  );
}
