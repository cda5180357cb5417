import type { TestCase, TestReport } from '../../core/base/test-report.ts';
import { reportOf, type Status } from './reader.ts';

const RUNNER = 'JUnit XML';
const ROOT = /^\s*(?:<\?[^>]*>\s*|<!--(?:(?!-->)[\s\S])*-->\s*)*<testsuites?[\s>/]/;

/** An element as the parser gives it: a list for each name of a child, and a string for each attribute. */
type Element = Record<string, unknown>;

const childrenOf = (element: Element, name: string): Element[] => {
  const children = element[name];
  return Array.isArray(children) ? children : [];
};

function statusOf(test: Element): Status {
  if ('skipped' in test) return 'skipped';
  return 'failure' in test || 'error' in test ? 'failed' : 'passed';
}

function casesIn(element: Element): TestCase[] {
  const suites = [...childrenOf(element, 'testsuites'), ...childrenOf(element, 'testsuite')];
  const own = childrenOf(element, 'testcase').map((test) => ({
    name: [test['@_classname'], test['@_name']].filter(Boolean).join(' > '),
    status: statusOf(test),
  }));
  return [...own, ...suites.flatMap(casesIn)];
}

/** Gives nothing for XML of another kind. A report that is cut short or malformed counts as unfinished. */
export async function readJunit(xml: string): Promise<TestReport | undefined> {
  if (!ROOT.test(xml)) return undefined;
  const { XMLParser } = await import('fast-xml-parser');
  const parser = new XMLParser({
    ignoreAttributes: false,
    alwaysCreateTextNode: true,
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
    stopNodes: ['*.system-out', '*.system-err', '*.failure', '*.error', '*.properties'],
  });
  try {
    return reportOf(RUNNER, casesIn(parser.parse(xml, true)), true);
  } catch {
    return reportOf(RUNNER, [], false);
  }
}
