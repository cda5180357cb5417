const NONE =
  /^(?:none|nothing|no(?: dependenc\w+)?|n\/?a|nil|null|independent|aucune?|keine|ningun[oa]|nenhuma?|无|なし|없음|нет)(?![\p{L}\d-])|^[\s\p{P}]*$/iu;
/** The text from one of these phrases on names no dependency, as in "US-1, in parallel with US-2". */
const NOT_A_DEPENDENCY =
  /\b(?:independent|(?:in )?parallel|blocks|enables|unblocks|required by|needed by|before|not|no dependenc\w+)\b.*/i;
const ADVICE =
  '(?:recommend(?:ed)?|suggest(?:ed)?|ideally|preferably|optional(?:ly)?|soft(?: dependency)?|nice to have|best done|better)';
/** Matches a part of a list that only advises an order. What follows it in the same clause is advice too. */
const OPENS_WITH_ADVICE = new RegExp(
  String.raw`^(?:(?:but|also|we|it is|it's) )*${ADVICE}\b|^(?:但是?|并且?)?(?:建[议議]|最好|可选|推荐(?=[在先于]))`,
  'i',
);
const ENDS_WITH_ADVICE = new RegExp(
  String.raw`[(（](?:${ADVICE}|建[议議]|推荐|可选)(?:[)）]|  | but | not )|(?:\d| is| are) (?:recommended|optional)\.?$`,
  'i',
);
const PARENTHESES = /[(（][^()（）]*[)）]/g;
const NAMED = /\b(?:user stor(?:y|ies)|stor(?:y|ies)|(?:sub)?tasks?) #?(?=\d)/gi;
/** These words refer to a story only in a document whose ids are bare numbers. */
const NUMBERED = /\b(?:features?|steps?|phases?|parts?|stages?) #?(?=\d)/gi;
const TOKEN = /[\p{L}\d]+(?:[-_.][\p{L}\d]+)*/gu;
const ID = /^(?:[a-z]+|(?:[a-z]+[-_])+)?\d[\w.-]*$/i;
const RANGE = /^(\S+?) ?(?:\.{2,3}|…|–|~| - |(?<=\d)-(?=[a-z]+-?\d)| to | through | thru ) ?(\S+)$/i;
const EARLIER = /^all(?: (?:the )?(?:previous|prior|preceding|earlier|above))(?: \w+)?$/i;

/** Normalises an id, so that `US-001`, `us1` and `US_01` are equal. */
const normalizeId = (id: string) =>
  id
    .toLowerCase()
    .replace(/\d+/g, (digits) => `${Number(digits)}.`)
    .replace(/[-_ ]|\.(?=\.)/g, '');
const prefixOf = (id: string) => /^[a-z]*/.exec(id.toLowerCase())?.[0];

/** What a line of prose names. */
interface Named {
  /** The dependencies, including unknown ones. */
  ids: string[];
  /** The parts of the line that name no id. */
  unread: string[];
  /** The ids that it only recommends doing first. */
  advised: string[];
}

/** Resolves what people write for dependencies against the ids of one document. */
export class IdResolver {
  readonly #ids: string[];
  readonly #prefixes: Set<string | undefined>;
  /** Maps each accepted spelling to its id. A spelling that two ids share maps to undefined. */
  readonly #spellings = new Map<string, string | undefined>();

  constructor(ids: string[]) {
    this.#ids = ids;
    this.#prefixes = new Set(ids.map(prefixOf).filter(Boolean));
    for (const id of ids) {
      const short = /^(\D*\d+)-\D/.exec(id)?.[1] ?? id;
      for (const spelling of new Set([normalizeId(id), normalizeId(short), normalizeId(short.replace(/^\D+/, ''))]))
        this.#spellings.set(spelling, this.#spellings.has(spelling) ? undefined : id);
    }
    for (const id of ids) this.#spellings.set(id.toLowerCase(), id);
  }

  find(text: string): string | undefined {
    return this.#spellings.get(text.toLowerCase()) ?? this.#spellings.get(normalizeId(text));
  }

  /** Reads a line of prose. `ownId` is the story that it is in, for phrases such as "the previous story". */
  read(text: string, ownId: string): Named {
    const found: Named = { ids: [], unread: [], advised: [] };
    const cleaned = text
      .replace(/[‐‑]|\\-|(?<=[a-z])–(?=\d)/gi, '-')
      .replace(/^no(?:ne|thing)?\b[^.;()]{0,40}?\b(?:except|other than|beyond|besides|apart from)\b/i, '')
      .replace(/\]\([^()]*\)|[*`[\]#]/g, '')
      .replace(NAMED, '#')
      .replace(NUMBERED, this.#prefixes.size === 0 ? '#' : '$&')
      .trim();
    if (NONE.test(cleaned)) return found;
    const parts = cleaned.replace(PARENTHESES, (remark) => remark.replace(/[,;，、&+/]|\band\b/gi, ' '));
    for (const clause of parts.split(/[;；。]|\. /)) this.#readClause(clause, ownId, found);
    return found;
  }

  #readClause(clause: string, ownId: string, found: Named): void {
    const aside = clause.replace(PARENTHESES, (remark) => ' '.repeat(remark.length)).search(NOT_A_DEPENDENCY);
    let isAdvice = false;
    for (const part of clause.slice(0, aside < 0 ? undefined : aside).split(/[,，、&+/]|\band\b/i)) {
      const bare = part.replace(PARENTHESES, '').trim().replace(/\.$/, '');
      const named = this.#idsInPart(bare, ownId) ?? this.#mentions(part.replace(NOT_A_DEPENDENCY, ''));
      isAdvice ||= OPENS_WITH_ADVICE.test(bare);
      if (named.length === 0 && bare) found.unread.push(bare);
      else if (isAdvice || ENDS_WITH_ADVICE.test(part.trim())) found.advised.push(...named);
      else found.ids.push(...named);
    }
  }

  /** The ids that one part of a list names, which may be a range. Returns undefined if it names none. */
  #idsInPart(bare: string, ownId: string): string[] | undefined {
    if (EARLIER.test(bare)) return this.#ids.slice(0, this.#ids.indexOf(ownId));
    if (/^(?:the )?(?:previous|prior|preceding)(?: (?:story|task|step|one))?$/i.test(bare))
      return this.#ids.slice(0, this.#ids.indexOf(ownId)).slice(-1);
    const word = bare.replaceAll('#', '');
    const [from, to] =
      RANGE.exec(word)
        ?.slice(1)
        .map((end) => this.find(end)) ?? [];
    if (from && to && !this.find(word)) return this.#ids.slice(this.#ids.indexOf(from), this.#ids.indexOf(to) + 1);
    const id = word && (this.find(word) ?? (ID.test(word) ? word : undefined));
    const named = id ? [id] : this.#mentions(bare);
    return named.length > 0 ? named : undefined;
  }

  /**
   * The ids mentioned among other words. Here a bare number counts only after `#`, which `read` puts in place of
   * "story".
   */
  #mentions(text: string): string[] {
    return Array.from(text.matchAll(TOKEN)).flatMap(({ 0: token, index }) => {
      const isId = text[index - 1] === '#' || (ID.test(token) && this.#prefixes.has(prefixOf(token)));
      return isId ? [this.find(token) ?? token] : [];
    });
  }
}
