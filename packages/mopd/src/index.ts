export { DEFAULT_MAX_REWARD, type DistillationInput, distillationRewards } from './rewards.ts';
export { drawEffort, routeTeacher, type Specialty } from './routing.ts';
export { type DistillRowOptions, distillRow } from './row.ts';
export { type TeacherView, teacherView } from './teacher-view.ts';
export { topTokenRows } from './top-rows.ts';
