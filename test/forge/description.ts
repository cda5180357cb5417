import { readFileSync } from 'node:fs';
import { parse } from 'yaml';

const typeOf = (value) => (Array.isArray(value) ? 'array' : typeof value);

/**
 * An OpenAPI 3 description, against which each request to a stand-in and each of its answers is checked. An answer may
 * leave fields out, but may have none that is not described.
 *
 * GitLab's is `vague`: it calls every field without a declared type a string, and most lists a single item.
 */
export class Description {
  #document;
  #prefix;
  #vague;

  constructor(file, { prefix = '', vague = false } = {}) {
    const text = readFileSync(file, 'utf8');
    this.#document = file.endsWith('.json') ? JSON.parse(text) : parse(text, { uniqueKeys: false });
    this.#prefix = prefix;
    this.#vague = vague;
  }

  /** What is wrong with one exchange. `route` is a method and a path, with any names in its braces. */
  problems(route, { query, fields, status, answer }) {
    const [method, path] = route.split(' ');
    const shape = (text) => text.replace(/\{[^}]*\}/g, '{}');
    const operation = Object.entries(this.#document.paths)
      .filter(([name]) => shape(name) === shape(this.#prefix + path))
      .map(([, item]) => item[method.toLowerCase()])
      .find(Boolean);
    if (!operation) return [`${route} is not described`];
    const parameters = (operation.parameters ?? []).map((each) => this.#resolve(each));
    const badQuery = Object.entries(query).filter(([name, value]) => {
      const parameter = parameters.find((each) => each.in === 'query' && each.name === name);
      return !parameter || this.#resolve(parameter.schema).enum?.includes(value) === false;
    });
    const response = operation.responses[status];
    const schemaOf = (part) => this.#resolve(part)?.content?.['application/json']?.schema;
    return [
      ...badQuery.map(([name]) => `the query's ${name} is not described`),
      ...(fields ? this.#mismatches(schemaOf(operation.requestBody), fields, 'request') : []),
      ...(response || status >= 400 ? [] : [`status ${status} is not described`]),
      ...(response && status < 300 && typeof answer === 'object'
        ? this.#mismatches(schemaOf(response), answer, 'answer')
        : []),
    ].map((problem) => `${route}: ${problem}`);
  }

  #resolve(part) {
    return part?.$ref
      ? this.#resolve(
          part.$ref
            .split('/')
            .slice(1)
            .reduce((at, key) => at[key], this.#document),
        )
      : part;
  }

  #mismatches(given, value, at) {
    const schema = this.#resolve(given);
    if (!schema) return [`${at} is not described`];
    if (this.#vague && at.startsWith('answer') && (schema.type === 'string' || value === null)) return [];
    if (value === null) return schema.nullable ? [] : [`${at} may not be null`];
    const choices = schema.anyOf ?? schema.oneOf ?? schema.allOf;
    if (choices) return choices.map((each) => this.#mismatches(each, value, at)).sort((a, b) => a.length - b.length)[0];
    return this.#mismatchesOfType(schema, value, at);
  }

  #mismatchesOfType(schema, value, at) {
    if (Array.isArray(value) && (schema.items || this.#vague)) {
      return value.flatMap((item) => this.#mismatches(schema.items ?? schema, item, `${at}[]`));
    }
    if (typeOf(value) !== (schema.type ?? 'object').replace('integer', 'number')) return [`${at} is no ${schema.type}`];
    if (schema.enum && !schema.enum.includes(value)) return [`${at} may not be ${value}`];
    if (typeof value !== 'object') return [];
    const missing = at.startsWith('request') ? (schema.required ?? []).filter((name) => !(name in value)) : [];
    return [
      ...missing.map((name) => `${at} lacks ${name}`),
      ...Object.entries(value).flatMap(([name, field]) =>
        this.#mismatches(schema.properties?.[name], field, `${at}.${name}`),
      ),
    ];
  }
}
