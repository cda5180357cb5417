function add(table, row, column, count = 1) {
  table[row] ??= {};
  table[row][column] = (table[row][column] ?? 0) + count;
}

/** A reporter that counts the kills of a batch from the tests' annotations. Those of failed seeds are left out. */
export class Tally {
  onTestRunEnd(modules) {
    const [byRun, byMoment, failed] = [{}, {}, []];
    for (const test of modules.flatMap((module) => [...module.children.allTests()])) {
      const { state } = test.result();
      if (state === 'failed') failed.push(test.name);
      if (state !== 'passed') continue;
      const rows = [test.meta().scenario, 'all'];
      for (const row of rows) add(byRun, row, 'seeds');
      for (const row of rows) add(byRun, row, 'kills', test.annotations().length);
      for (const { type, message } of test.annotations()) {
        for (const row of rows) add(byRun, row, type);
        add(byMoment, message, 'kills');
      }
    }
    const { all, ...runs } = byRun;
    console.table(Object.fromEntries(Object.entries(byMoment).sort()));
    console.table({ ...runs, all });
    console.log(failed.length === 0 ? 'No seed failed.' : `Failed:\n${failed.join('\n')}`);
  }
}
