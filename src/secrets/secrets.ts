import { LiteralFilter } from './literal-filter.ts';
import { isPlaceholder, isSecretName } from './names.ts';
import { PatternFilter } from './pattern-filter.ts';

/** Short values, paths and everyday words are not masked, because they also occur all over ordinary text. */
const isWorthMasking = (value: string) =>
  value.length >= 8 &&
  !isPlaceholder(value) &&
  !/^(?:~?(?:\/[\w .@-]+){2,}\.\w{2,5}|\/(?:home|Users|etc|run|var|tmp)\/.*|[A-Z]:\\.*)$/.test(value) &&
  !/^(?:password|postgres|required|optional|disabled|localhost|development|production)$/i.test(value);

/** The values in an environment that should be masked wherever they appear, including passwords in URLs. */
export function secretValues(env: Record<string, string | undefined>): string[] {
  const values = Object.entries(env).flatMap(([name, value = '']) => [
    isSecretName(name) ? value.trim() : '',
    /^[\w+.-]+:\/\/[^\s/:]*:([^\s/]+)@/.exec(value)?.[1] ?? '',
  ]);
  return [...new Set(values.filter(isWorthMasking))];
}

/**
 * Masks text that arrives in chunks. Its output, joined, equals `mask` of the whole text, wherever the chunks were cut.
 */
export class MaskStream {
  readonly #literals: LiteralFilter;
  readonly #patterns = new PatternFilter();

  constructor(known: readonly string[] = []) {
    this.#literals = new LiteralFilter(known);
  }

  push(chunk: string): string {
    return this.#patterns.push(this.#literals.push(chunk, false), false);
  }

  /** Returns the text that was held back. The stream can't be used afterwards. */
  end(): string {
    return this.#patterns.push(this.#literals.push('', true), true);
  }
}

/** Replaces `known` values, and whatever looks like a secret, with `[masked]`. For decoded text, not JSON source. */
export function mask(text: string, known: readonly string[] = []): string {
  return new PatternFilter().push(new LiteralFilter(known).push(text, true), true);
}

/** Fields that hold ids. They are never masked, because a task can't be referred to without its id. */
const ID_FIELDS = new Set(['id', 'taskId', 'taskIds', 'dependsOn', 'suspects', 'partOf', 'branch']);

/** Masks what looks like a secret, and the secret values of every environment that was passed to `learn`. */
export class Secrets {
  #known: string[] = [];

  learn(env: Record<string, string | undefined>): this {
    this.#known = [...new Set([...this.#known, ...secretValues(env)])];
    return this;
  }

  mask(text: string): string {
    return mask(text, this.#known);
  }

  /**
   * Masks only the known values. It is for an agent's work, in which text that merely looks like a secret must stay.
   */
  maskKnown(text: string): string {
    return new LiteralFilter(this.#known).push(text, true);
  }

  /**
   * Masks the known values and unmistakable secrets, such as a provider's token. It is for commit messages, which get
   * published.
   */
  maskSure(text: string): string {
    return new PatternFilter(false).push(this.maskKnown(text), true);
  }

  stream(): MaskStream {
    return new MaskStream(this.#known);
  }

  /** Masks every string in plain data. Returns the same object, not a copy, if it holds no secret. */
  maskData<T>(value: T): T {
    if (typeof value === 'string') return this.mask(value) as T;
    if (typeof value !== 'object' || value === null) return value;
    let copy: Record<string, unknown> | undefined;
    for (const [key, field] of Object.entries(value)) {
      const masked = ID_FIELDS.has(key) ? field : this.maskData(field);
      if (Object.is(masked, field)) continue;
      copy ??= Object.assign(Array.isArray(value) ? [] : {}, value) as Record<string, unknown>;
      copy[key] = masked;
    }
    return (copy ?? value) as T;
  }
}
