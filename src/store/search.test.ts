import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { afterAll, expect, test } from 'vitest';
import { openDatabase } from './database.ts';
import { KnowledgeBase } from './knowledge.ts';
import { Search } from './search.ts';

const CHINESE = '我们使用Redis缓存来减少数据库连接的数量。';
const JAPANESE = 'ログイン画面では認証トークンを必ず更新してください。';
const LONG_WORD = 'y'.repeat(15_000);

/** A database of release 0.1.0, with these texts stored and indexed by its own triggers, and then migrated. */
function migrated() {
  const dir = mkdtempSync(join(tmpdir(), 'flightdeck-test-'));
  const file = join(dir, 'flightdeck.db');
  cpSync('test/fixtures/format-1/state/flightdeck.db', file);
  const old = new Sqlite(file);
  old.prepare("insert into mentions values (9000, 'gcpqww', 1, 1, 'message', 'user', ?)").run(CHINESE);
  old
    .prepare("insert into transcripts values (9000, 'gcpqww', 'lead', 'x', 0, 1, 'reply', ?, null, null, 1)")
    .run(JAPANESE);
  old.prepare("insert into mentions values (9001, 'gcpqww', 2, 1, 'message', 'user', ?)").run(LONG_WORD);
  old.prepare('insert into transcript_words (rowid, text) values (9000, ?)').run(JAPANESE);
  const note = old.prepare(
    "insert into knowledge (project, key, kind, content, source, at) values ('/p', ?, 'note', ?, 'lead', 1)",
  );
  note.run('zh', CHINESE);
  note.run('ja', JAPANESE);
  note.run('en', 'We are deploying on Fridays.');
  old.close();
  const db = openDatabase(file);
  afterAll(() => {
    db.$client.close();
    rmSync(dir, { recursive: true });
  });
  return { search: new Search(db), knowledge: new KnowledgeBase(db) };
}

const { search, knowledge } = migrated();
const keysFor = (text, project = '/p') => knowledge.search(project, text, 5).map(({ key }) => key);
const note = (key, content) => ({ key, kind: 'note', content, source: 'user' });

test.for([
  ['数据库', CHINESE, '数据库'],
  ['缓', CHINESE, '缓'],
  ['连接 redis', CHINESE, '连接'],
  ['REDIS缓存', CHINESE, 'Redis'],
  ['認証', JAPANESE, '認証'],
  ['トークン', JAPANESE, 'トークン'],
  ['「ください」', JAPANESE, 'ください'],
])('%s is found inside a sentence that an earlier release stored', ([query, text, matched]) => {
  const hits = search.find(query);
  expect(hits.map((hit) => [hit.text, hit.text.slice(...hit.match)])).toEqual([[text, matched]]);
});

test('a word of any length is searched for', () => {
  expect(search.find(LONG_WORD)).toMatchObject([{ runId: 'gcpqww' }]);
});

test('characters that are not next to each other are no word', () => {
  expect([...search.find('数库'), ...search.find('証認')]).toEqual([]);
});

test('notes are chosen by the words of a task, and not by its grammar', () => {
  expect(keysFor('请修复数据库的超时问题')).toEqual(['zh']);
  expect(keysFor('期限切れのトークンを削除してください')).toEqual(['ja']);
  expect(keysFor('色を変えてください')).toEqual([]);
  expect(keysFor('How to deploy')).toEqual(['en']);
});

test('the index follows a note that is added, changed and deleted', () => {
  knowledge.save('/q', note('a', '每周五发布新版本'), 1);
  expect(keysFor('发布', '/q')).toEqual(['a']);
  knowledge.save('/q', note('a', '每天备份日志'), 2);
  expect([keysFor('发布', '/q'), keysFor('备份', '/q')]).toEqual([[], ['a']]);
  knowledge.delete('/q', 'a');
  knowledge.save('/q', note('b', 'Another.'), 3);
  expect(keysFor('备份', '/q')).toEqual([]);
});

test('only the user changes a pinned entry, and pinned entries have a limit', () => {
  knowledge.edit('/r', note('style', 'Tabs.'), 1, true);
  knowledge.save('/r', note('style', 'Spaces.'), 2);
  expect(knowledge.pinned('/r')).toMatchObject([{ content: 'Tabs.' }]);
  knowledge.edit('/r', note('style', 'x'.repeat(16_000)), 3);
  knowledge.edit('/r', note('more', 'y'.repeat(5000)), 4);
  expect(() => knowledge.setPinned('/r', 'more', true)).toThrow('20,000 characters in all');
  expect(knowledge.pinned('/r').map(({ key }) => key)).toEqual(['style']);
});
