import { LiteralFilter } from './literal-filter.ts';
import { isSecretName, isStandIn } from './names.ts';
import { ShapeFilter } from './shape-filter.ts';

/** A shorter value, a path or an everyday word would be masked all over ordinary text. */
const isWorthMasking = (value: string) =>
  value.length >= 8 &&
  !isStandIn(value) &&
  !/^(?:~?(?:\/[\w .@-]+){2,}\.\w{2,5}|\/(?:home|Users|etc|run|var|tmp)\/.*|[A-Z]:\\.*)$/.test(value) &&
  !/^(?:password|postgres|required|optional|disabled|localhost|development|production)$/i.test(value);

/** The values in an environment that should be masked wherever they turn up, passwords in URLs among them. */
export function secretValues(env: Record<string, string | undefined>): string[] {
  const values = Object.entries(env).flatMap(([name, value = '']) => [
    isSecretName(name) ? value.trim() : '',
    /^[\w+.-]+:\/\/[^\s/:]*:([^\s/]+)@/.exec(value)?.[1] ?? '',
  ]);
  return [...new Set(values.filter(isWorthMasking))];
}

/** Masks text that comes in chunks. All that it gives, joined, is `mask` of the whole, however that was cut. */
export class MaskStream {
  readonly #literals: LiteralFilter;
  readonly #shapes = new ShapeFilter();

  constructor(known: readonly string[] = []) {
    this.#literals = new LiteralFilter(known);
  }

  push(chunk: string): string {
    return this.#shapes.push(this.#literals.push(chunk, false), false);
  }

  /** Gives what was held back. Use a new stream for the next text. */
  end(): string {
    return this.#shapes.push(this.#literals.push('', true), true);
  }
}

/** Replaces `known` values, and whatever looks like a secret, with `[masked]`. For decoded text, not JSON source. */
export function mask(text: string, known: readonly string[] = []): string {
  return new ShapeFilter().push(new LiteralFilter(known).push(text, true), true);
}

/** Fields that hold ids. An id that looks like a secret is still the only way to name its task. */
const NAMES = new Set(['id', 'taskId', 'taskIds', 'dependsOn', 'suspects', 'partOf', 'branch']);

/** Masks what looks like a secret, and the values of the environments that it has been shown. */
export class Secrets {
  #known: string[] = [];

  learn(env: Record<string, string | undefined>): this {
    this.#known = [...new Set([...this.#known, ...secretValues(env)])];
    return this;
  }

  mask(text: string): string {
    return mask(text, this.#known);
  }

  /** For work products, where a word that only looks like a secret must stay. */
  maskKnown(text: string): string {
    return new LiteralFilter(this.#known).push(text, true);
  }

  /** For commit messages, which get published: also what can be nothing but a secret, such as a provider's token. */
  maskSure(text: string): string {
    return new ShapeFilter(false).push(this.maskKnown(text), true);
  }

  stream(): MaskStream {
    return new MaskStream(this.#known);
  }

  /** Masks every string in plain data. Gives the very same value if it holds no secret. */
  within<T>(value: T): T {
    if (typeof value === 'string') return this.mask(value) as T;
    if (typeof value !== 'object' || value === null) return value;
    let copy: Record<string, unknown> | undefined;
    for (const [key, field] of Object.entries(value)) {
      const masked = NAMES.has(key) ? field : this.within(field);
      if (Object.is(masked, field)) continue;
      copy ??= Object.assign(Array.isArray(value) ? [] : {}, value) as Record<string, unknown>;
      copy[key] = masked;
    }
    return (copy ?? value) as T;
  }
}
