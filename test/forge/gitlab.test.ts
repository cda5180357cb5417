import { test } from '../helpers/world.ts';
import { onForge } from './bench.ts';
import { GitLab } from './gitlab.ts';
import { suite } from './suite.ts';

suite(onForge(test, GitLab));
