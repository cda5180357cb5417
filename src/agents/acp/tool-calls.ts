import { clip } from '../../core/base/text.ts';
import { mentionsRefusedWrite } from '../../processes/sandbox/refusals.ts';
import { isRecord } from '../message-patterns.ts';
import type { TranscriptWriter } from '../transcript-writer.ts';
import type { ToolCall } from './messages.ts';

const CALLS_KEPT = 200;
const CHARACTERS_KEPT = 64 * 1024 * 1024;

const isFinished = ({ status }: ToolCall) => status === 'completed' || status === 'failed';

function mergeUpdate(old: ToolCall | undefined, update: ToolCall): ToolCall {
  const call = { ...old, ...Object.fromEntries(Object.entries(update).filter(([, value]) => value != null)) };
  const _meta = isRecord(old?._meta) && isRecord(update._meta) ? { ...old._meta, ...update._meta } : call._meta;
  return { ...call, _meta, toolCallId: update.toolCallId };
}

/** A call that succeeds may only have read a file that speaks of such errors. */
const failedToWrite = ({ status, content, rawOutput }: ToolCall) =>
  status === 'failed' && mentionsRefusedWrite(JSON.stringify([content, rawOutput]));

/** An agent's tool calls in this turn. Updates and requests for permission carry only what has changed. */
export class ToolCalls {
  readonly #transcript: TranscriptWriter;
  readonly #onFinished?: (call: ToolCall) => void;
  readonly #calls = new Map<string, { item: string; call: ToolCall; shown: string; size: number }>();

  constructor(transcript: TranscriptWriter, onFinished?: (call: ToolCall) => void) {
    this.#transcript = transcript;
    this.#onFinished = onFinished;
  }

  get anyOpen(): boolean {
    return [...this.#calls.values()].some(({ call }) => !isFinished(call));
  }

  /** Returns an update merged with what is already known of its call, and records nothing. */
  merged(update: ToolCall): ToolCall {
    const known = this.#calls.get(update.toolCallId)?.call;
    const open = known && !isFinished(known) ? known : undefined;
    const call = mergeUpdate(open, update);
    // A request may repeat only part of the input. OpenCode, for example, leaves out a command's folder.
    const both = isRecord(open?.rawInput) && isRecord(update.rawInput) && { ...open.rawInput, ...update.rawInput };
    return both ? { ...call, rawInput: both } : call;
  }

  /**
   * Records an update and writes it to the transcript. `begins` means that it announces a call, so if it reuses the id
   * of a finished call it is a new one.
   */
  record(update: ToolCall, { begins }: { begins: boolean }): void {
    const found = this.#calls.get(update.toolCallId);
    const known = begins && found && isFinished(found.call) ? undefined : found;
    const call = mergeUpdate(known?.call, update);
    const item = known?.item ?? this.#transcript.newItem();
    const text = clip(call.title ?? call.name ?? 'Tool call', 2000);
    const tool = { kind: call.kind ?? 'other', status: call.status ?? 'pending' };
    const shown = JSON.stringify([text, tool]);
    const kept = isFinished(call) ? { toolCallId: call.toolCallId, title: text, ...tool } : call;
    const size = isFinished(call) ? call.toolCallId.length : (known?.size ?? 0) + JSON.stringify(update).length;
    this.#calls.set(call.toolCallId, { item, call: kept, shown, size });
    if (shown !== known?.shown) this.#transcript.tool(item, text, tool, failedToWrite(call));
    this.#dropOldest();
    if (isFinished(call) && !(known && isFinished(known.call))) this.#onFinished?.(call);
  }

  /** Marks the open calls as failed, since after an interrupted turn they will never finish. */
  failOpenCalls(): void {
    for (const { call } of [...this.#calls.values()]) {
      if (!isFinished(call)) this.record({ toolCallId: call.toolCallId, status: 'failed' }, { begins: false });
    }
  }

  clear(): void {
    this.#calls.clear();
  }

  #dropOldest(): void {
    let total = [...this.#calls.values()].reduce((sum, { size }) => sum + size, 0);
    for (const [id, { size }] of this.#calls) {
      if (this.#calls.size <= CALLS_KEPT && total <= CHARACTERS_KEPT) return;
      this.#calls.delete(id);
      total -= size;
    }
  }
}
