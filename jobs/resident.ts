import { startDaemon } from '../src/schedule/resident.js';

startDaemon();
