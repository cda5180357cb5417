/** The settings from one source, such as a file, before they are merged with the others. */
export type Layer = Record<string, unknown>;

export const isMapping = (value: unknown): value is Layer =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Makes `maxAgents`, `max-agents` and `MAX_AGENTS` the same key. */
export const normalizeKey = (key: string): string => key.toLowerCase().replace(/[-_]/g, '');

const mapEntries = (value: unknown, change: (key: string, field: unknown) => [string, unknown]) =>
  isMapping(value) ? Object.fromEntries(Object.entries(value).map(([key, field]) => change(key, field))) : value;

/** Expands role names such as `fe-dev` and `reviewers`. Reviewers may be given as one string, separated by commas. */
function expandRole(key: string, value: unknown): [string, unknown] {
  const expanded = normalizeKey(key)
    .replace(/^fe(?=dev|reviewer)/, 'frontend')
    .replace(/reviewers$/, 'reviewer');
  const name = expanded === normalizeKey(key) ? key : expanded;
  if (typeof value !== 'string') return [name, value];
  const items = value.split(',').filter((item) => item.trim());
  if (items.length === 0) return [name, null];
  return [name, expanded.endsWith('reviewer') ? items : value];
}

/** Converts a mapping with the keys `model` and `effort` to the text `model:effort`. Other values are passed on. */
function modelText(value: unknown): unknown {
  if (!isMapping(value)) return value ?? '';
  const { model, effort, reasoningeffort } = Object.fromEntries(
    Object.entries(value).map(([key, field]) => [normalizeKey(key), field]),
  );
  const text = [model, effort ?? reasoningeffort]
    .map((part) => part ?? '')
    .join(':')
    .replace(/:$/, '');
  return text || Object.keys(value).length === 0 || model !== undefined ? text : value;
}

/** Moves entries of the form `models.<provider>` to `models.agents.<provider>`. */
function expandModels(value: unknown): unknown {
  if (!isMapping(value)) return value;
  const rest: Layer = {};
  const agents: Layer = {};
  for (const [key, field] of Object.entries(value)) {
    const text = ['defaults', 'ladders', 'agents'].includes(normalizeKey(key)) ? undefined : modelText(field);
    if (typeof text !== 'string') rest[key] = field;
    else if (text) agents[key] = text;
  }
  return Object.keys(agents).length > 0
    ? { ...rest, agents: { ...(isMapping(rest.agents) && rest.agents), ...agents } }
    : rest;
}

/** Rewrites shorthands, which include those of a Codeswarm `config.yaml`, to the forms that the schema has. */
export const expandShorthands = (layer: unknown): unknown =>
  mapEntries(layer, (key, value) => {
    if (normalizeKey(key) === 'roles') return [key, mapEntries(value, expandRole)];
    if (normalizeKey(key) === 'hooks') return [key, mapEntries(value, (name, hook) => [name, hook === '' ? [] : hook])];
    return [key, normalizeKey(key) === 'models' ? expandModels(value) : value];
  });
