import type { z } from 'zod';
import type { Reply } from './base/outcomes.ts';
import type { Settings } from './base/settings.ts';
import type { Command } from './commands/command.ts';
import type { Effect, EffectHandlers } from './effects/effect.ts';
import type { EventTable } from './events/define.ts';
import type { Entry, Event } from './events/event.ts';
import type { LongText } from './prompts/attachments.ts';
import type { Background } from './prompts/background.ts';
import type { QuestionTypes } from './rules/question.ts';
import type { Rule } from './rules/rule.ts';
import type { Agent, Turn } from './state/agent.ts';
import type { Subject } from './state/approval.ts';
import type { Run } from './state/run.ts';
import type { Task } from './state/task.ts';

// This file holds only types, so every folder of the kernel may import it.

/**
 * All that differs between kinds of run. The kernel is given one with each run, as `run.kind`, and never asks which it
 * is. Where an optional member is absent, the kernel does what its comment says is usual.
 */
export interface Kind {
  /** Its name in the journal and in the report. */
  name: string;
  /** How a sentence about such a run starts, as in "A workflow". */
  title: string;
  /** Its agents edit files in worktrees, and their work lands on a branch. Otherwise they only read a plain folder. */
  usesRepository: boolean;
  /** Its agents act by calling commands. Otherwise an agent's reply is its result, and goes to `onReply`. */
  agentsUseCommands: boolean;
  /** The lead gets a last turn in which it writes a summary for the user. */
  leadSumsUp: boolean;

  /** What code decides by itself, in order of precedence. */
  rules: readonly Rule[];
  /** Every command that such a run takes. */
  commands: readonly Command[];

  /** The settings as they apply to such a run. Usually they are unchanged. */
  adaptSettings?(settings: Settings): Settings;
  /** Commands that must pass besides the configured checks. */
  extraChecks?(run: Run): string[];

  /** What an open task still waits for, as ids or short phrases. Usually those are its dependencies. */
  unmetNeeds?(run: Run, task: Task): string[];
  /** The tasks that can't start once this one has failed or been cancelled. Usually those are its `dependants`. */
  tasksBlockedBy?(run: Run, task: Task, dependants: Task[]): Task[];
  /** The tasks that don't run without one of `causes`, each with that cause. Usually those are the blocked ones. */
  tasksThatNeed?(run: Run, causes: readonly Task[]): Map<Task, Task>;
  /** True while no task may start. */
  holdsTasks?(run: Run): boolean;
  /** True while no prompt may go to this agent. */
  holdsAgent?(run: Run, agent: Agent): boolean;
  /** The model for a task's author, as `provider:model:effort`. Usually the task's own, or else that of its role. */
  modelFor?(run: Run, task: Task): string | undefined;
  /** Who reviews work that changes these files. Usually that is `review.reviewers`. */
  reviewersFor?(run: Run, task: Task, files: string[]): string[];
  /** Decides on work whose reviews are all in. Usually the verdicts decide. It gives no events while it waits. */
  onReviewed?(run: Run, task: Task): Event[];
  /** A reviewer has been given up on. Usually a person is asked for that verdict. */
  onNoVerdict?(run: Run, task: Task, reviewer: { agentId: string; reviewerSpec: string; reason: string }): Event[];
  /** An agent that uses no commands has begun to call one of its own tools. `tool` is its kind, such as `read`. */
  onToolCall?(run: Run, agent: Agent, tool: string): Event[];
  /** An agent that uses no commands has finished a turn. */
  onReply?(run: Run, agent: Agent, reply: Reply): Event[];

  /** Delivers the words of a person's answer in a run that has no lead to take them. Usually the user is warned. */
  passOnWords?(run: Run, text: string): Event[];

  /** The name of the file in `prompts/roles` that replaces the instructions of a role. */
  instructionsFile?(role: string): string | undefined;
  /** The commands that the lead is shown as tools. */
  leadTools: readonly string[];
  /** The text of one prompt. */
  renderTurn(run: Run, agent: Agent, turn: Turn, background: Background): string;
  /** The texts besides the request that its prompts may give as files, through `quoteOrAttach`. */
  longTexts?(run: Run): LongText[];
  /** What to say of a task that is done, besides its status. */
  describeResult?(run: Run, task: Task): string;
  /** A line for people about an event. Null shows nothing, and undefined leaves the event to the usual words. */
  narrate?(run: Run, entry: Entry): string | null | undefined;

  /** Its own events. Their types join `Event` through the interface `EventTables`. */
  events?: EventTable;
  /** Updates the kind's own state after an event has been applied. As `evolve` does, it only records what happened. */
  afterEvent?(run: Run, entry: Entry): void;
  /** Its own questions for a person. Their types join `Subject` through the interface `Subjects`. */
  questions?: { schema: z.ZodType<Subject>; types: Partial<QuestionTypes> };
  /** Its own effects. Their types join `Effect` through the interface `Effects`. */
  effects?: { plan(run: Run): Effect[]; handlers: Partial<EffectHandlers> };
}
