const TEST_FILE = [
  /(^|\/)(tests?|specs?|__tests__|e2e)\//i,
  /[._-](tests?|spec|cy)\.\w+$/i,
  /(^|\/)(test[_-][^/]*|tests?|conftest)\.\w+$/i,
  /[a-z0-9](Tests?|Spec|IT)\.(java|kt|scala|groovy|cs|fs|swift|php)$/,
];

/** True for a path that the common conventions take for a test, or that lies in a folder of tests. */
export const isTest = (path: string): boolean => TEST_FILE.some((pattern) => pattern.test(path));
