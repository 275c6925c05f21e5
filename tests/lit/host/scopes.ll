; A line of another function comes to look inlined, so that the back end can describe it.
; RUN: %ompjit-opt %s --run=scopes-host | FileCheck %s

; CHECK: define void @moved(ptr %p) !dbg ![[OWN:[0-9]+]]
; CHECK: store i32 1, {{.*}} !dbg ![[LINE:[0-9]+]]
; CHECK: ![[LINE]] = !DILocation(line: 7, column: 3, scope: {{.*}}, inlinedAt: ![[CALL:[0-9]+]])
; CHECK: ![[CALL]] = !DILocation(line: 0, scope: ![[OWN]])
define void @moved(ptr %p) {
  store i32 1, ptr %p, !dbg !4
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "a.f90", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "origin", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 7, column: 3, scope: !3)
