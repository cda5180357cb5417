import { clip } from '../../core/base/text.ts';
import type { Scribe } from '../scribe.ts';
import { isRecord } from '../signs.ts';
import type { ToolCall } from './messages.ts';

const CALLS_KEPT = 200;
const CHARACTERS_KEPT = 64 * 1024 * 1024;

const isOver = ({ status }: ToolCall) => status === 'completed' || status === 'failed';

function laidOver(old: ToolCall | undefined, news: ToolCall): ToolCall {
  const call = { ...old, ...Object.fromEntries(Object.entries(news).filter(([, value]) => value != null)) };
  const _meta = isRecord(old?._meta) && isRecord(news._meta) ? { ...old._meta, ...news._meta } : call._meta;
  return { ...call, _meta, toolCallId: news.toolCallId };
}

/** An agent's tool calls in this turn. Updates and requests for permission carry only what has changed. */
export class ToolCalls {
  readonly #scribe: Scribe;
  readonly #calls = new Map<string, { item: string; call: ToolCall; shown: string; size: number }>();

  constructor(scribe: Scribe) {
    this.#scribe = scribe;
  }

  get anyOpen(): boolean {
    return [...this.#calls.values()].some(({ call }) => !isOver(call));
  }

  /** All that is known of a call. */
  whole(news: ToolCall): ToolCall {
    const known = this.#calls.get(news.toolCallId)?.call;
    const open = known && !isOver(known) ? known : undefined;
    const call = laidOver(open, news);
    // A request may repeat only part of the input, as OpenCode leaves out a command's folder.
    const both = isRecord(open?.rawInput) && isRecord(news.rawInput) && { ...open.rawInput, ...news.rawInput };
    return both ? { ...call, rawInput: both } : call;
  }

  /** `begins` says that this announces a call, so that an id used again is a new one. */
  note(news: ToolCall, begins: boolean): void {
    const found = this.#calls.get(news.toolCallId);
    const known = begins && found && isOver(found.call) ? undefined : found;
    const call = laidOver(known?.call, news);
    const item = known?.item ?? this.#scribe.newItem();
    const text = clip(call.title ?? call.name ?? 'Tool call', 2000);
    const tool = { kind: call.kind ?? 'other', status: call.status ?? 'pending' };
    const shown = JSON.stringify([text, tool]);
    const kept = isOver(call) ? { toolCallId: call.toolCallId, title: text, ...tool } : call;
    const size = isOver(call) ? call.toolCallId.length : (known?.size ?? 0) + JSON.stringify(news).length;
    this.#calls.set(call.toolCallId, { item, call: kept, shown, size });
    if (shown !== known?.shown) this.#scribe.tool(item, text, tool);
    this.#dropOldest();
  }

  /** Calls that a broken turn left open will never finish. */
  abandon(): void {
    for (const { call } of [...this.#calls.values()]) {
      if (!isOver(call)) this.note({ toolCallId: call.toolCallId, status: 'failed' }, false);
    }
  }

  forget(): void {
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
