@echo off
rem Noisescope's command line. Noisescope.exe has no console to print to.
setlocal
set "NOISESCOPE_RUNTIME=%LOCALAPPDATA%\noisescope\runtime"
set "python=%NOISESCOPE_RUNTIME%\python\@PYTHON@\python.exe"
if not exist "%python%" start "" /wait "%~dp0..\Noisescope.exe" /S
if not exist "%python%" goto no_python
"%python%" -I "%~dp0..\setup.pyz" %*
exit /b %errorlevel%

:no_python
echo noisescope: Python could not be downloaded. See "%NOISESCOPE_RUNTIME%\setup.log" 1>&2
exit /b 1
