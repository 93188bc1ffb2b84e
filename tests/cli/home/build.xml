<project default="run">
  <target name="run">
    <mkdir dir="classes"/>
    <javac srcdir="src" destdir="classes" fork="true" includeantruntime="false">
      <compilerarg value="-J-showversion"/>
    </javac>
    <java classname="Vm" classpath="classes" failonerror="true"><arg value="inside"/></java>
    <java classname="Vm" classpath="classes" failonerror="true" fork="true"><arg value="forked"/></java>
  </target>
</project>
