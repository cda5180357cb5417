// Makes the README and docs/ into a static site in site/, and fails on a link that leads nowhere.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { createElement as h } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import Markdown from 'react-markdown';
import gfm from 'remark-gfm';

const read = (file) => readFileSync(file, 'utf8');
const slug = (title) =>
  title
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
const headings = (file) =>
  Array.from(
    read(file)
      .replace(/^```.*?^```/gms, '')
      .matchAll(/^#+ (.+)/gm),
    ([, title]) => title,
  );
const textOf = (node) => node.value ?? node.children.map(textOf).join('');
const pageOf = (file) => (file === 'README.md' ? 'index.html' : `${basename(file, '.md')}.html`);

const listed = Array.from(
  read('README.md')
    .split('## Docs')[1]
    .matchAll(/docs\/[\w-]+\.md/g),
  ([file]) => file,
);
const pages = [...new Set(['README.md', ...listed])];
const faults = readdirSync('docs')
  .filter((name) => name.endsWith('.md') && !pages.includes(`docs/${name}`))
  .map((name) => `README.md does not list docs/${name}`);

function link(from, url) {
  if (/^\w+:/.test(url)) return url;
  const [path, anchor] = url.split('#');
  const file = path ? join(dirname(from), path) : from;
  if (!existsSync(file) || (anchor && !headings(file).map(slug).includes(anchor))) {
    faults.push(`${from} links to ${url}, which is not there`);
    return url;
  }
  if (pages.includes(file)) return pageOf(file) + (anchor ? `#${anchor}` : '');
  cpSync(file, join('site', file), { recursive: true });
  return file;
}

const anchored = (tag) => [tag, ({ node, children }) => h(tag, { id: slug(textOf(node)) }, children)];
const components = Object.fromEntries(['h1', 'h2', 'h3'].map(anchored));

rmSync('site', { recursive: true, force: true });
mkdirSync('site');
cpSync('scripts/docs.css', 'site/docs.css');
for (const file of pages) {
  const entry = (page) =>
    h('a', { key: page, href: pageOf(page), 'aria-current': page === file && 'page' }, headings(page)[0]);
  const head = h(
    'head',
    null,
    h('meta', { charSet: 'utf-8' }),
    h('meta', { name: 'viewport', content: 'width=device-width' }),
    h('title', null, headings(file)[0]),
    h('link', { rel: 'stylesheet', href: 'docs.css' }),
  );
  const text = h(Markdown, { remarkPlugins: [gfm], components, urlTransform: (url) => link(file, url) }, read(file));
  const body = h('body', null, h('nav', null, pages.map(entry)), h('main', null, text));
  writeFileSync(
    join('site', pageOf(file)),
    `<!doctype html>${renderToStaticMarkup(h('html', { lang: 'en' }, head, body))}`,
  );
}

console.error(faults.length > 0 ? faults.join('\n') : 'Open site/index.html');
process.exitCode = faults.length > 0 ? 1 : 0;
